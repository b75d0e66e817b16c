package io.coraloperator.sandbox;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Installs the agent without its CRDs, RBAC, webhook, policies and node daemon, at half the cost.
 * For a class or a test that is about what happens around the release, such as its cloud identity.
 */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface SmallChart {}
