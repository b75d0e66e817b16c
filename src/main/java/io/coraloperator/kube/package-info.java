/** Reaching a cluster's API server, and one client for its objects. */
@NullMarked
package io.coraloperator.kube;

import org.jspecify.annotations.NullMarked;
