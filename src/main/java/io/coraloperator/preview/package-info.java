/**
 * Answers CoralPlans: puts their manifests in the place of the live resources, and has each kind
 * plan its own.
 */
@NullMarked
package io.coraloperator.preview;

import org.jspecify.annotations.NullMarked;
