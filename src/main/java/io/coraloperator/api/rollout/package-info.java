/** The kind CoralRollout. */
@NullMarked
package io.coraloperator.api.rollout;

import org.jspecify.annotations.NullMarked;
