/** The cluster autoscaler's rights and pools on OKE. */
@NullMarked
package io.coraloperator.cloud.oci.autoscaler;

import org.jspecify.annotations.NullMarked;
