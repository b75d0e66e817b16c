/** Runs the helm program: its processes and their limits, its files, and the cache of charts. */
@NullMarked
package io.coraloperator.helm.program;

import org.jspecify.annotations.NullMarked;
