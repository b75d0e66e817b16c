package io.coraloperator.sandbox;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/**
 * Runs against the packaged operator as a child process, on the wall clock. For what only that can
 * show: signals, shards, settings, HTTP endpoints and reconciles that overlap.
 */
@Tag("end-to-end")
@Retention(RetentionPolicy.RUNTIME)
public @interface EndToEnd {}
