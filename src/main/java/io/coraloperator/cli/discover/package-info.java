/** kubectl coral discover: manifests for the fleet that exists. */
@NullMarked
package io.coraloperator.cli.discover;

import org.jspecify.annotations.NullMarked;
