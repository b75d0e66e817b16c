/**
 * kubectl coral plan: asks the operator what manifests would do, and puts its answer into words.
 */
@NullMarked
package io.coraloperator.cli.plan;

import org.jspecify.annotations.NullMarked;
