/** What any cloud offers. Each cloud implements {@link Cloud} in a package of its own. */
@NullMarked
package io.coraloperator.cloud;

import org.jspecify.annotations.NullMarked;
