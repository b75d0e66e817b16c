/** The kind CoralAccount: cloud credentials, and who may use them. */
@NullMarked
package io.coraloperator.api.account;

import org.jspecify.annotations.NullMarked;
