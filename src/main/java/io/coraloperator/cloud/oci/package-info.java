/** OCI: signing in, calls and their failures, and OKE clusters. */
@NullMarked
package io.coraloperator.cloud.oci;

import org.jspecify.annotations.NullMarked;
