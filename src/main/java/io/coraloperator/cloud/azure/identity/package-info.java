/** Managed identities, custom roles and their assignments. */
@NullMarked
package io.coraloperator.cloud.azure.identity;

import org.jspecify.annotations.NullMarked;
