/** Verifies each CoralAccount's credentials, and keeps an account for as long as it is in use. */
@NullMarked
package io.coraloperator.account;

import org.jspecify.annotations.NullMarked;
