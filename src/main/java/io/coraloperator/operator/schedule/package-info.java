/** When each resource is reconciled, and how many at once. */
@NullMarked
package io.coraloperator.operator.schedule;

import org.jspecify.annotations.NullMarked;
