/** The controller of CoralRollouts: it publishes who may go next, and tells the story. */
@NullMarked
package io.coraloperator.rollout;

import org.jspecify.annotations.NullMarked;
