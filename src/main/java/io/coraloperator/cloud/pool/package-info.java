/** A node pool in terms that every cloud shares. */
@NullMarked
package io.coraloperator.cloud.pool;

import org.jspecify.annotations.NullMarked;
