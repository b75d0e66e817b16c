/**
 * The management cluster's accounts, clusters, add-ons and pools, and how they refer to each other.
 */
@NullMarked
package io.coraloperator.fleet;

import org.jspecify.annotations.NullMarked;
