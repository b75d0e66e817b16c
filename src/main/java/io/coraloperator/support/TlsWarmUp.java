package io.coraloperator.support;

import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import javax.net.ssl.SSLContext;

/** A tenth of start-up is the JDK preparing its first handshake. This does that on another core. */
final class TlsWarmUp {
  void begin(@Observes @Priority(0) StartupEvent beforeAllElse) {
    Thread.ofPlatform().daemon().start(TlsWarmUp::prepare);
  }

  private static void prepare() {
    try {
      var curve = KeyPairGenerator.getInstance("EC");
      curve.initialize(256);
      curve.generateKeyPair();
      SSLContext.getDefault().createSSLEngine();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
