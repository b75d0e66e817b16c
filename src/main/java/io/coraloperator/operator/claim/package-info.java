/** Carries out the decisions of the claims package, and records them in status. */
@NullMarked
package io.coraloperator.operator.claim;

import org.jspecify.annotations.NullMarked;
