/** What exists in a cloud, as a person's own sign-in sees it. It only reads. */
@NullMarked
package io.coraloperator.cloud.survey;

import org.jspecify.annotations.NullMarked;
