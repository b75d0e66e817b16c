/**
 * Steps that observe, the changes that they ask for, and the runner that plans or applies them. It
 * needs no operator SDK, management cluster or wall clock.
 */
@NullMarked
package io.coraloperator.plan;

import org.jspecify.annotations.NullMarked;
