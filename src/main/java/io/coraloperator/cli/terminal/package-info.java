/** What all commands share in talking to a person. */
@NullMarked
package io.coraloperator.cli.terminal;

import org.jspecify.annotations.NullMarked;
