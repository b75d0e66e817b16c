/** What the API server would make of a manifest, worked out from the CRDs alone. */
@NullMarked
package io.coraloperator.schema;

import org.jspecify.annotations.NullMarked;
