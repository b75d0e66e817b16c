package io.coraloperator.operator;

import io.coraloperator.operator.watch.Shards;
import io.coraloperator.operator.watch.Watches;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.quarkus.arc.All;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Builds the SDK's operator. The Quarkus extension's own cannot both run reconciles on virtual
 * threads and hand deletions to a reconciler that manages its own finalizers.
 */
final class OperatorSetup {
  @Produces
  @Singleton
  Operator operator(
      KubernetesClient management,
      @All List<Controller<?>> controllers,
      Shards shards,
      @ConfigProperty(name = "coral.lease-namespace") Optional<String> leaseNamespace,
      Watches watches) {
    var operator =
        new Operator(
            config -> {
              config
                  .withKubernetesClient(management)
                  .withCloseClientOnStop(false)
                  .checkingCRDAndValidateLocalModel(false)
                  .withExecutorService(Executors.newVirtualThreadPerTaskExecutor());
              if (shards.elected) {
                config.withLeaderElectionConfiguration(
                    LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(
                            shards.leaseName)
                        .withIdentity(shards.holderIdentity())
                        .withLeaseNamespace(leaseNamespace.orElse(null))
                        .build());
              }
            });
    controllers.forEach(controller -> controller.register(operator, watches));
    return operator;
  }
}
