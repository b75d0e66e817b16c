/** The pure decisions of a rollout: where each member stands, and who may go next. */
@NullMarked
package io.coraloperator.waves;

import org.jspecify.annotations.NullMarked;
