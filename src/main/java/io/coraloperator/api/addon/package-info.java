/** The kind CoralAddon: one add-on of a cluster. */
@NullMarked
package io.coraloperator.api.addon;

import org.jspecify.annotations.NullMarked;
