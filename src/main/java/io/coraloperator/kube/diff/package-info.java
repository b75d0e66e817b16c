/** What applying an object would change, as the API server judges it. */
@NullMarked
package io.coraloperator.kube.diff;

import org.jspecify.annotations.NullMarked;
