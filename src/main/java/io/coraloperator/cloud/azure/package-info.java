/** Azure: signing in, calls and their rate limits, and AKS clusters. */
@NullMarked
package io.coraloperator.cloud.azure;

import org.jspecify.annotations.NullMarked;
