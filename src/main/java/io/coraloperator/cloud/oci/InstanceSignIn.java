package io.coraloperator.cloud.oci;

import com.oracle.bmc.auth.InstancePrincipalsAuthenticationDetailsProvider.InstancePrincipalsAuthenticationDetailsProviderBuilder;
import com.oracle.bmc.auth.SessionKeySupplier;
import com.oracle.bmc.auth.internal.FederationClient;
import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.http.client.HttpClientBuilder;
import com.oracle.bmc.http.client.HttpProvider;
import com.oracle.bmc.http.client.Serializer;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * Builds an instance principal whose exchange of its certificate for a session takes the operator's
 * roots and proxy. The SDK (3.47.0) accepts a configurator for that client and never applies it, so
 * the SDK's default provider of clients is wrapped instead.
 */
final class InstanceSignIn extends InstancePrincipalsAuthenticationDetailsProviderBuilder {
  /** Bound only while that one client is built. The metadata service's must stay direct. */
  private static final ScopedValue<ClientConfigurator> CONFIGURATOR = ScopedValue.newInstance();

  static {
    try {
      FieldUtils.writeDeclaredStaticField(
          Class.forName("com.oracle.bmc.http.client.DefaultHolder"),
          "DEFAULT",
          new Configuring(HttpProvider.getDefault()),
          true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of OCI's SDK keeps its provider elsewhere.", e);
    }
  }

  private final Network network;

  InstanceSignIn(Network network) {
    this.network = network;
  }

  @Override
  protected FederationClient createFederationClient(SessionKeySupplier keys) {
    return ScopedValue.where(CONFIGURATOR, network.configurator())
        .call(() -> super.createFederationClient(keys));
  }

  private record Configuring(HttpProvider usual) implements HttpProvider {
    @Override
    public HttpClientBuilder newBuilder() {
      HttpClientBuilder builder = usual.newBuilder();
      if (CONFIGURATOR.isBound()) {
        CONFIGURATOR.get().customizeClient(builder);
      }
      return builder;
    }

    @Override
    public Serializer getSerializer() {
      return usual.getSerializer();
    }
  }
}
