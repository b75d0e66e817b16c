/** Which cluster this is, which resource manages it, and when removals are a burst. No I/O. */
@NullMarked
package io.coraloperator.claims;

import org.jspecify.annotations.NullMarked;
