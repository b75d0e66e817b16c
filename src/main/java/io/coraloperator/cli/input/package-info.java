/** Finds and reads manifests, as kubectl does. */
@NullMarked
package io.coraloperator.cli.input;

import org.jspecify.annotations.NullMarked;
