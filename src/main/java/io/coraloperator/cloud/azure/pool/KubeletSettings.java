package io.coraloperator.cloud.azure.pool;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.containerservice.models.KubeletConfig;
import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.nodepool.AksKubelet;
import io.coraloperator.cloud.pool.Setting;
import io.coraloperator.yaml.Yaml;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's kubelet settings, as the manifest and as Azure have them. */
final class KubeletSettings {
  private KubeletSettings() {}

  static AksKubelet of(KubeletConfig live) {
    return new AksKubelet(
        live.cpuManagerPolicy(),
        live.cpuCfsQuota(),
        live.cpuCfsQuotaPeriod(),
        live.imageGcHighThreshold(),
        live.imageGcLowThreshold(),
        live.topologyManagerPolicy(),
        live.allowedUnsafeSysctls(),
        live.failSwapOn(),
        live.containerLogMaxSizeMB(),
        live.containerLogMaxFiles(),
        live.podMaxPids());
  }

  static KubeletConfig forAzure(AksKubelet declared) {
    return new KubeletConfig()
        .withCpuManagerPolicy(declared.cpuManagerPolicy())
        .withCpuCfsQuota(declared.cpuCfsQuota())
        .withCpuCfsQuotaPeriod(declared.cpuCfsQuotaPeriod())
        .withImageGcHighThreshold(declared.imageGcHighThreshold())
        .withImageGcLowThreshold(declared.imageGcLowThreshold())
        .withTopologyManagerPolicy(declared.topologyManagerPolicy())
        .withAllowedUnsafeSysctls(declared.allowedUnsafeSysctls())
        .withFailSwapOn(declared.failSwapOn())
        .withContainerLogMaxSizeMB(declared.containerLogMaxSizeMB())
        .withContainerLogMaxFiles(declared.containerLogMaxFiles())
        .withPodMaxPids(declared.podMaxPids());
  }

  static Stream<Setting> compare(AksKubelet declared, @Nullable KubeletConfig live) {
    JsonNode has = Yaml.JSON.valueToTree(of(requireNonNullElse(live, new KubeletConfig())));
    return Yaml.JSON
        .valueToTree(declared)
        .propertyStream()
        .map(
            field ->
                new Setting(
                    "aks.kubelet." + field.getKey(),
                    plain(field.getValue()),
                    plain(has.path(field.getKey()))));
  }

  private static @Nullable Object plain(JsonNode value) {
    return value.isArray()
        ? value.valueStream().map(JsonNode::asText).toList()
        : value.asText(null);
  }
}
