package io.coraloperator.cloud.oci;

import static org.assertj.core.api.Assertions.assertThat;

import com.oracle.bmc.identity.IdentityClient;
import com.oracle.bmc.identity.requests.ListRegionSubscriptionsRequest;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.oci.OciCloud;
import io.coraloperator.sandbox.process.Workspace;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxySettings;
import io.coraloperator.support.Trust;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The SDK's real provider, which is handed a metadata service on loopback. */
class InstancePrincipalTest {
  private final Pki pki = Pki.create("oci");
  private final Network network =
      new Network(
          new Egress(
              new Trust(Optional.of(new Workspace(pki.caPem()).caFile())), ProxySettings.NONE));

  @Test
  void anInstanceSignsWithASessionOfItsTenancy() {
    try (var cloud = new OciCloud(new Traffic(), pki)) {
      var tenancy = cloud.newTenancy();
      try (var instance = tenancy.newInstance()) {
        Login login =
            Login.asInstance(
                "default",
                network,
                Optional.of(instance.metadataUrl()),
                cloud.endpoint().toString());

        try (var iam =
            IdentityClient.builder()
                .clientConfigurator(network.configurator())
                .endpoint(cloud.endpoint().toString())
                .build(login.provider())) {
          assertThat(
                  iam.listRegionSubscriptions(
                          ListRegionSubscriptionsRequest.builder()
                              .tenancyId(login.tenancy())
                              .build())
                      .getItems())
              .isNotEmpty();
        }
        assertThat(login.id()).isEqualTo("instance principal in " + tenancy.id());
      }
    }
  }
}
