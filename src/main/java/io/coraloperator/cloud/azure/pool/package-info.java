/** AKS agent pools. */
@NullMarked
package io.coraloperator.cloud.azure.pool;

import org.jspecify.annotations.NullMarked;
