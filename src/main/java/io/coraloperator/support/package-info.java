/** TLS, text and JVM tuning. Nothing here knows the product. */
@NullMarked
package io.coraloperator.support;

import org.jspecify.annotations.NullMarked;
