package io.coraloperator.sandbox;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** A sandbox test that make check runs too. Together they have about a minute. */
@Tag("quick")
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface Quick {}
