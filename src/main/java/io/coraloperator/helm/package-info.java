/** Helm releases: read straight from Helm's records, and changed through the Helm interface. */
@NullMarked
package io.coraloperator.helm;

import org.jspecify.annotations.NullMarked;
