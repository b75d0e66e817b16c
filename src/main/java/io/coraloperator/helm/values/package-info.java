/** A release's values: their sources, how they are laid over each other, and which are secret. */
@NullMarked
package io.coraloperator.helm.values;

import org.jspecify.annotations.NullMarked;
