package io.coraloperator.bench;

import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** One chart of many objects on a real API server, against the same chart with a tenth of them. */
class LargeReleaseBench extends Benchmark {
  private static final String CONFIG_MAPS =
      """
      {{- range until (int .Values.objects) }}
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: part-{{ . }}, labels: {app: large}}
      data: {edition: {{ $.Values.edition | quote }}, text: {{ repeat 20 "0123456789" | quote }} }
      {{- end }}
      """;

  /** Seconds, and the operator's peak MiB. */
  private record Cost(double plan, double install, double check, double upgrade, double memory) {}

  @Test
  void tenTimesTheObjects() {
    var chart =
        sandbox.registry().pack("large", "1.0.0", Map.of("templates/all.yaml", CONFIG_MAPS));
    var repository = sandbox.registry().newRepository().add(chart).ociUrl();
    var _ = cost(repository, 20);
    Cost small = cost(repository, 200);
    Cost large = cost(repository, 2000);
    report(
        "A release of 2,000 objects: plan, install, check, upgrade, memory",
        "10x one of 200",
        "%.1f s (%.1fx), %.1f s (%.1fx), %.2f s (%.1fx), %.1f s (%.1fx), %.0f MiB (%.1fx)",
        large.plan(),
        large.plan() / small.plan(),
        large.install(),
        large.install() / small.install(),
        large.check(),
        large.check() / small.check(),
        large.upgrade(),
        large.upgrade() / small.upgrade(),
        large.memory(),
        large.memory() / small.memory());
  }

  private Cost cost(String repository, int objects) {
    var name = "of-" + objects;
    kubeconfigSecret(name, leaseTarget());
    awaitReady(applyCoral("CoralCluster", name, "kubeconfigSecretRef: {name: %s}".formatted(name)));
    var addon =
        applyCoral(
            "CoralAddon",
            name,
            "clusterRef: {name: %s}, mode: Plan, helm: {}, release: {namespace: default}"
                .formatted(name),
            "chart: {repository: '%s', name: large, version: 1.0.0}, values: {objects: %d, edition: a}"
                .formatted(repository, objects));
    return new Cost(
        until(addon, "ChangesPending"),
        until(addon.edit("spec: {mode: Apply}"), "Reconciled"),
        median(
            3,
            () ->
                until(
                    addon.edit(
                        "spec: {interval: %dm}"
                            .formatted(20 + addon.at("/metadata/generation").asInt())),
                    "Reconciled")),
        until(addon.edit("spec: {values: {edition: b}}"), "Reconciled"),
        Usage.mebibytes(sandbox.operator().handle(), "VmHWM"));
  }

  private double until(KubeObject addon, String reason) {
    return seconds(
        () ->
            spinUntil(
                () -> {
                  LockSupport.parkNanos(20_000_000);
                  return has(
                      Json.MAPPER.convertValue(addon.at(""), GenericKubernetesResource.class),
                      reason);
                }));
  }
}
