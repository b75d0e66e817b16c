/** The kind CoralNodePool: one node pool of a cluster. */
@NullMarked
package io.coraloperator.api.nodepool;

import org.jspecify.annotations.NullMarked;
