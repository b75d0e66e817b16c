package io.coraloperator.operator;

import io.coraloperator.operator.watch.Shards;
import io.coraloperator.operator.watch.Watches;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.javaoperatorsdk.operator.monitoring.micrometer.MicrometerMetricsV2;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.All;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Builds the SDK's operator, in place of the Quarkus extension's. These reconcilers manage their
 * own finalizers, so they need {@code triggerReconcilerOnAllEvents}, which the extension (7.7.3)
 * drops: its QuarkusControllerConfiguration has no such field, whether the setting comes from the
 * annotation or from a ConfigurableReconciler. It has hooks for everything else that is set here.
 */
final class OperatorSetup {
  @Produces
  @Singleton
  Operator operator(
      KubernetesClient management,
      @All List<Controller<?>> controllers,
      Shards shards,
      @ConfigProperty(name = "coral.lease-namespace") Optional<String> leaseNamespace,
      Watches watches,
      MeterRegistry meters) {
    var operator =
        new Operator(
            config -> {
              config
                  .withKubernetesClient(management)
                  .withCloseClientOnStop(false)
                  // These have a series for each kind, and none for each resource.
                  .withMetrics(MicrometerMetricsV2.newBuilder(meters).build())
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
