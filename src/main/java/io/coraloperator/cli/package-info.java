/** The command line, kubectl coral. It starts no operator and no Quarkus. */
@NullMarked
package io.coraloperator.cli;

import org.jspecify.annotations.NullMarked;
