/** A release's workloads: their rollouts and restarts. */
@NullMarked
package io.coraloperator.helm.workload;

import org.jspecify.annotations.NullMarked;
