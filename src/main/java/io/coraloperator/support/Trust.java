package io.coraloperator.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/**
 * The roots for cloud APIs, chart repositories and the control plane: the system's, and
 * CORAL_CA_FILE.
 */
@Singleton
public final class Trust {
  private final Optional<Path> caFile;
  private final TrustManager[] managers;
  private final SSLContext context;

  public Trust(@ConfigProperty(name = "coral.ca-file") Optional<Path> caFile) {
    this.caFile = caFile;
    try {
      TrustManager[] system = managers(null);
      managers = caFile.isEmpty() ? system : managers(store(rootsWith(system, caFile.get())));
      context = SSLContext.getInstance("TLS");
      context.init(null, managers, null);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(
          "CORAL_CA_FILE must name a readable PEM file of certificates: " + e, e);
    }
  }

  /** Trusts a cluster's CA alone. With none, the system's roots, as kubectl has it. */
  public static TrustManager[] only(@Nullable String ca)
      throws GeneralSecurityException, IOException {
    return managers(ca == null ? null : store(certificates(ca.getBytes(UTF_8))));
  }

  private static List<Certificate> rootsWith(TrustManager[] system, Path pem)
      throws GeneralSecurityException, IOException {
    List<Certificate> roots = new ArrayList<>(certificates(Files.readAllBytes(pem)));
    roots.addAll(List.of(((X509TrustManager) system[0]).getAcceptedIssuers()));
    return roots;
  }

  private static List<Certificate> certificates(byte[] pem) throws GeneralSecurityException {
    return List.copyOf(
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(pem)));
  }

  private static TrustManager[] managers(@Nullable KeyStore roots) throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(roots);
    return factory.getTrustManagers();
  }

  private static KeyStore store(List<Certificate> roots)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate root : roots) {
      store.setCertificateEntry("root-" + store.size(), root);
    }
    return store;
  }

  public Optional<Path> caFile() {
    return caFile;
  }

  public TrustManager[] trustManagers() {
    return managers.clone();
  }

  public SSLContext sslContext() {
    return context;
  }
}
