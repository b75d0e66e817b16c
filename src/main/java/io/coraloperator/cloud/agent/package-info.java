/** The agent's identity, in terms that every cloud shares. */
@NullMarked
package io.coraloperator.cloud.agent;

import org.jspecify.annotations.NullMarked;
