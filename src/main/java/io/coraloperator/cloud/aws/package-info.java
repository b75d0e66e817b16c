/** AWS: signing in, calls and their failures, and EKS clusters. */
@NullMarked
package io.coraloperator.cloud.aws;

import org.jspecify.annotations.NullMarked;
