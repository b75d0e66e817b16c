/** kubectl coral validate. */
@NullMarked
package io.coraloperator.cli.validate;

import org.jspecify.annotations.NullMarked;
