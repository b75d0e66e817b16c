/**
 * A member's side of a rollout: what it may run in this reconcile, and what it tells the rollout.
 */
@NullMarked
package io.coraloperator.operator.gate;

import org.jspecify.annotations.NullMarked;
