/** Runs a reconcile for any kind: from an event, through its steps, to status. */
@NullMarked
package io.coraloperator.operator;

import org.jspecify.annotations.NullMarked;
