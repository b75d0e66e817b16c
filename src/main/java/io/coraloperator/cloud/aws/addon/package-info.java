/** Managed add-ons, Fargate, log groups, and the roles of services on EKS. */
@NullMarked
package io.coraloperator.cloud.aws.addon;

import org.jspecify.annotations.NullMarked;
