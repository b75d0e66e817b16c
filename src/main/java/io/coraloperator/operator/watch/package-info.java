/** Caches of the management cluster, and who is woken when something there changes. */
@NullMarked
package io.coraloperator.operator.watch;

import org.jspecify.annotations.NullMarked;
