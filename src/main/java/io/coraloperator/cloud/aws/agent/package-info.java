/** The agent's role and rights on EKS. */
@NullMarked
package io.coraloperator.cloud.aws.agent;

import org.jspecify.annotations.NullMarked;
