/** IAM roles and policies, and how a pod gets one. */
@NullMarked
package io.coraloperator.cloud.aws.iam;

import org.jspecify.annotations.NullMarked;
