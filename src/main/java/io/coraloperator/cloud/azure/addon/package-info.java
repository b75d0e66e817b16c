/** What an add-on needs of Azure. */
@NullMarked
package io.coraloperator.cloud.azure.addon;

import org.jspecify.annotations.NullMarked;
