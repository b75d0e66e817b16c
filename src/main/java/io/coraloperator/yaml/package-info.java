/** YAML as helm and kubectl read it, within limits on what it expands to. */
@NullMarked
package io.coraloperator.yaml;

import org.jspecify.annotations.NullMarked;
