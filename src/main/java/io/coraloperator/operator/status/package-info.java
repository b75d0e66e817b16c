/** What users see: conditions, events and metrics. */
@NullMarked
package io.coraloperator.operator.status;

import org.jspecify.annotations.NullMarked;
