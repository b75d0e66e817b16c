package io.coraloperator.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.demo.AddonProps;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.waves.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The sample cluster's add-ons, cloud work included, beside its five helm installs run one after
 * another.
 */
class AddonBench extends Benchmark {
  private static final int RUNS = 5;
  private static final int WARM_UP = 3;

  private final List<Double> byHand = new ArrayList<>();

  @Test
  void aCompleteCluster() throws IOException {
    String sample = Files.readString(Path.of("samples/eks-add-ons.yaml"));
    median(WARM_UP, () -> round(sample));
    byHand.clear();
    double ours = median(RUNS, () -> round(sample));
    double helm = byHand.stream().sorted().toList().get(RUNS / 2);
    report(
        "Nine add-ons of one EKS cluster, apply to Ready",
        "0.8x five helm installs",
        "%.2f s; helm %.2f s; %.2fx",
        ours,
        helm,
        ours / helm);
  }

  private double round(String sample) {
    Target target = leaseTarget();
    EksFleet fleet = eksFleet(1, () -> target);
    Member member = fleet.members().getFirst();
    fleet.clusters().getFirst().addOidcProvider();
    List<JsonNode> addons =
        KubeObject.documents(
            sample
                .replace("123456789012", fleet.aws().id())
                .replace("eks-prod", member.name())
                .replace("namespace: fleet", "namespace: " + namespace));
    addons.forEach(addon -> AddonProps.pointAtStandIn(addon, sandbox));
    AddonProps.provide(addons, fleet.aws());
    new KubeObject(
            management().server(),
            "coral-operator.io/v1alpha1",
            "CoralAccount",
            "",
            member.account())
        .edit("spec: {allowedRoles: ['*']}");
    awaitReady(
        apply(
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralCluster, metadata: {name: %s}, spec: {clusterResourceId: '%s', accountRef: {name: %s}}}"
                .formatted(member.name(), member.id(), member.account())));

    List<KubeObject> applied = new ArrayList<>();
    double took =
        seconds(
            () -> {
              addons.forEach(addon -> applied.add(apply(addon.toString())));
              applied.forEach(this::awaitReady);
            });
    List<String[]> installs =
        applied.stream()
            .filter(addon -> addon.status().has("release"))
            .map(addon -> sameInstall(addon, target))
            .toList();
    applied.forEach(addon -> addon.edit("spec: {deletionPolicy: Orphan}").delete());
    applied.forEach(this::awaitGone);
    target.close();

    try (Target fresh = leaseTarget()) {
      byHand.add(seconds(() -> installs.forEach(fresh::helm)));
    }
    return took;
  }

  private static String[] sameInstall(KubeObject addon, Target target) {
    String name = addon.at("/status/release/name").asText();
    String where = "--namespace=" + addon.at("/status/release/namespace").asText();
    Path values =
        sandbox
            .workspace()
            .write("bench-" + name + ".json", target.helm("get", "values", name, where, "-o=json"));
    return new String[] {
      "install",
      name,
      sandbox.registry().services().ociUrl() + "/" + name,
      "--version=" + addon.at("/status/version").asText(),
      where,
      "--create-namespace",
      "--values=" + values
    };
  }
}
