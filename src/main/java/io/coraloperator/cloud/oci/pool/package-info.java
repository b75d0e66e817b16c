/** OKE node pools. */
@NullMarked
package io.coraloperator.cloud.oci.pool;

import org.jspecify.annotations.NullMarked;
