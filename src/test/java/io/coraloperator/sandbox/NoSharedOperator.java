package io.coraloperator.sandbox;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Spares the start of the shared operator, for a test that starts its own or needs none. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface NoSharedOperator {}
