/**
 * A release's live objects against its manifest: what to put back, and what a new manifest would
 * change.
 */
@NullMarked
package io.coraloperator.helm.drift;

import org.jspecify.annotations.NullMarked;
