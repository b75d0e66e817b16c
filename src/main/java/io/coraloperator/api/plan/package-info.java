/** CoralPlan, and what kubectl coral plan and the operator tell each other through it. */
@NullMarked
package io.coraloperator.api.plan;

import org.jspecify.annotations.NullMarked;
