/** The agent's identity and rights on AKS. */
@NullMarked
package io.coraloperator.cloud.azure.agent;

import org.jspecify.annotations.NullMarked;
