/** The names, tags and annotations that Zoorik's own tools use. */
@NullMarked
package io.coraloperator.coral;

import org.jspecify.annotations.NullMarked;
