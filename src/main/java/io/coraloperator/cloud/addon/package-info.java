/** What add-ons are built from, by the add-on kind and by each cloud. */
@NullMarked
package io.coraloperator.cloud.addon;

import org.jspecify.annotations.NullMarked;
