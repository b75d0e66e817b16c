package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.plan.Packed;
import io.coraloperator.api.plan.ProposedObject;
import io.coraloperator.cli.Run;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanCommandTest extends PullRequestTest {
  @Test
  void groupsAFleetsChangesByWaveAndTellsRemovalsAndDriftApart() {
    var charts = mapsChart();
    var hosts = new TreeMap<String, ClusterHost>();
    commit(
        "CoralRollout",
        "fleet",
        "waves: [{name: staging, selector: {matchLabels: {env: staging}}}]");
    commitConfigMap("values", "maps: {a: one}");
    var reader = "valuesFrom: [{kind: ConfigMap, name: values}]";
    for (var env : List.of("staging", "prod")) {
      hosts.put(env, sandbox.lightClusters().add());
      commit("CoralCluster", env, clusterOn(env, hosts.get(env)), "rolloutRef: {name: fleet}");
      repository.compute(
          env,
          (_, manifest) ->
              manifest.replace("metadata: {", "metadata: {labels: {env: %s}, ".formatted(env)));
      commit("CoralAddon", "maps-" + env, chartAddon(env, charts, "maps"), reader);
    }
    merge();
    var base = "--base=" + ci.file(repository.values());
    assertThat(ci.plan(repository.values(), base))
        .as(operator()::log)
        .isEqualTo(new Run(0, "No changes in 4 resources.\n", ""));

    commitConfigMap("values", "maps: {a: two}");
    assertThat(ci.plan(List.of(repository.get("values"))))
        .isEqualTo(
            new Run(
                2,
                """
      Changes

        2 add-ons: values.maps.a one to two
          Wave staging of fleet: %1$s/maps-staging
          Wave _rest of fleet: %1$s/maps-prod
        ~ Upgrade Helm release default/maps
              values.maps.a: one -> two
        ~   Update ConfigMap default/a
                metadata.labels.text: one -> two

      Plan: 0 to remove, 2 to change, 0 unchanged.
      """
                    .formatted(namespace),
                ""));

    commitConfigMap("values", "maps: {a: one}");
    var renamed = new TreeMap<>(repository);
    renamed.compute(
        "maps-prod", (_, manifest) -> manifest.replace("name: maps-prod", "name: renamed"));
    var rename = ci.plan(renamed.values(), base);
    assertThat(rename.out()).contains("renamed takes its place, so nothing is removed");
    assertThat(rename.status()).as(rename.out()).isZero();

    var without = new TreeMap<>(repository);
    without.keySet().removeIf(name -> name.startsWith("maps-"));
    assertThat(ci.plan(without.values(), base, "-o=markdown").out())
        .containsSubsequence(
            "Plan: 2 to remove",
            "#### Removals",
            "Removals on 2 clusters are a burst",
            "2 add-ons: removed",
            "- Uninstall Helm release default/maps");

    kubectl(hosts.get("prod"), "delete", "--raw=/api/v1/namespaces/default/configmaps/a");
    commit(
        "CoralAddon",
        "maps-staging",
        chartAddon("staging", charts, "maps"),
        reader,
        "values: {maps: {b: new}}");
    assertThat(ci.plan(repository.values(), base).out())
        .containsSubsequence(
            "Changes",
            "maps-staging",
            "Create ConfigMap default/b",
            "Drift",
            "maps-prod",
            "Create ConfigMap default/a",
            "1 to change, 1 with drift");
    assertThat(ci.plan(repository.values(), base, "--changed-only").out())
        .doesNotContain("maps-prod");
    assertThat(management().kubectl("get", "coralplans", "--namespace=" + namespace, "-o=name"))
        .isEmpty();
  }

  @Test
  void aNewClusterIsPlannedWithItsAddonsAndItsSecretIsNotUploaded() {
    var cluster = eksCluster(sandbox.aws().newAccount(), sandbox.lightClusters().add());
    commit("CoralCluster", "prod", cluster, "agent: " + agentSpec("token"));
    commit("CoralAddon", "dns", "clusterRef: {name: prod}, managed: {name: coredns}");
    repository.put(
        "token",
        "{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: never-uploaded}}");
    var mark = traffic.mark();
    var run = ci.plan(repository.values());
    assertThat(run.out())
        .contains(
            "+ Create IAM role zoorik-agent-prod",
            "+ Install Helm release default/coral-agent",
            "Create Deployment zoorik-agent/zoorik-agent",
            "+ Create EKS add-on coredns",
            "They are never uploaded");
    assertThat(run.status()).as(run.out()).isEqualTo(2);
    assertThat(writesSince(mark)).isEmpty();

    commit("CoralCluster", "prod", cluster, "interval: 5 minutes");
    commit("CoralAddon", "dns", "clusterRef: {name: missing}, managed: {name: coredns}");
    var refused = ci.plan(repository.values());
    assertThat(refused.out())
        .contains(
            "CoralCluster %s/prod".formatted(namespace),
            "interval must be a duration",
            "CoralAddon %s/dns".formatted(namespace),
            "missing");
    assertThat(refused.status()).isOne();
  }

  @Test
  void plansAreLimitedInSizeAndNumberAndDeleteThemselves() {
    var bomb =
        applyCoral(
            "CoralPlan",
            "bomb",
            "manifests: '%s'"
                .formatted(
                    Packed.pack(
                        Collections.nCopies(
                            3,
                            new ProposedObject(
                                "Secret", "x".repeat(4 << 20), null, null, false)))));
    assertThat(awaitStalled(bomb).getMessage()).contains("8 MiB");
    awaitGone(bomb);

    var empty = "manifests: '%s'".formatted(Packed.pack(List.of()));
    var plans =
        IntStream.range(0, 10)
            .mapToObj(number -> applyCoral("CoralPlan", "left-" + number, empty))
            .toList();
    plans.getFirst().edit("metadata: {finalizers: [example.com/stay]}");
    plans.forEach(this::awaitReady);
    var question = List.of(manifest("CoralRollout", "fleet", "waves: [{name: all, selector: {}}]"));
    assertThat(ci.plan(question).out()).contains("10 CoralPlans already");

    letPass(Duration.ofMinutes(15));
    assertThat(plans).noneMatch(KubeObject::exists);
    assertThat(ci.plan(question).status()).isZero();
  }
}
