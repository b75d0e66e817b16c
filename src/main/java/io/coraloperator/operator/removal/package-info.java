/** What happens when a resource that has something to clean up is deleted. */
@NullMarked
package io.coraloperator.operator.removal;

import org.jspecify.annotations.NullMarked;
