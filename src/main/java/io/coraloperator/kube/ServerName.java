package io.coraloperator.kube;

import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/**
 * A kubeconfig's tls-server-name, for which the client has no setting. TLS is told that this is the
 * peer's host, so it asks for that name's certificate and verifies it.
 */
final class ServerName extends SSLContextSpi {
  private final SSLContext tls;
  private final String name;

  private ServerName(SSLContext tls, String name) {
    this.tls = tls;
    this.name = name;
  }

  static SSLContext in(SSLContext tls, String name) {
    return new SSLContext(new ServerName(tls, name), tls.getProvider(), tls.getProtocol()) {};
  }

  @Override
  protected SSLEngine engineCreateSSLEngine(String host, int port) {
    return tls.createSSLEngine(name, port);
  }

  @Override
  protected SSLEngine engineCreateSSLEngine() {
    return tls.createSSLEngine();
  }

  @Override
  protected void engineInit(KeyManager[] keys, TrustManager[] roots, SecureRandom random) {}

  @Override
  protected SSLSocketFactory engineGetSocketFactory() {
    return tls.getSocketFactory();
  }

  @Override
  protected SSLServerSocketFactory engineGetServerSocketFactory() {
    return tls.getServerSocketFactory();
  }

  @Override
  protected SSLSessionContext engineGetServerSessionContext() {
    return tls.getServerSessionContext();
  }

  @Override
  protected SSLSessionContext engineGetClientSessionContext() {
    return tls.getClientSessionContext();
  }
}
