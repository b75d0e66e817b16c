package io.coraloperator.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.waves.Member;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Add-ons and pools, one to each of so many light clusters. */
class PartsBench extends LightFleetBenchmark {
  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void addonsAndPools(int count) {

    Function<Member, String> addon =
        _ ->
            "externalDns: {}, chart: {repository: '%s'}"
                .formatted(sandbox.registry().services().ociUrl());
    Function<Member, String> pool = _ -> "name: work, autoscaling: {minimum: 1, maximum: 5}";
    time("CoralAddon", eksMembers(3, light::add), addon);
    time("CoralNodePool", aksMembers(sandbox.azure().newTenant(), 3, light::add), pool);

    report(
        "%d external-dns add-on%s, %1$d AKS pool%2$s: apply to Ready"
            .formatted(count, count == 1 ? "" : "s"),
        "",
        "%.2f s, %.2f s",
        time("CoralAddon", eksMembers(count, light::add), addon),
        time("CoralNodePool", aksMembers(sandbox.azure().newTenant(), count, light::add), pool));
  }

  @CanIgnoreReturnValue
  private double time(String kind, List<Member> clusters, Function<Member, String> spec) {
    clusters.forEach(
        cluster ->
            apply(
                "{apiVersion: coral-operator.io/v1alpha1, kind: CoralCluster, metadata: {name: %s}, spec: {clusterResourceId: '%s', accountRef: {name: %s}}}"
                    .formatted(cluster.name(), cluster.id(), cluster.account())));
    awaitAll(clusters, "Reconciled");
    return seconds(
        () ->
            clusters.stream()
                .map(
                    cluster ->
                        apply(
                            "{apiVersion: coral-operator.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {clusterRef: {name: %2$s}, %s}}"
                                .formatted(kind, cluster.name(), spec.apply(cluster))))
                .toList()
                .forEach(this::awaitReady));
  }
}
