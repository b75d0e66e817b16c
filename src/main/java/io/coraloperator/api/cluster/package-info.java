/** The kind CoralCluster: one existing cluster, and Coral's identity and agent on it. */
@NullMarked
package io.coraloperator.api.cluster;

import org.jspecify.annotations.NullMarked;
