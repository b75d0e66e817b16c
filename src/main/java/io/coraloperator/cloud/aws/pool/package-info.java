/** EKS node groups and Auto Scaling groups. */
@NullMarked
package io.coraloperator.cloud.aws.pool;

import org.jspecify.annotations.NullMarked;
