package io.coraloperator.scenario.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upgrade whose pods do not start is undone, once, and status says why. */
class RollbackTest extends ChartTest {
  @ParameterizedTest
  @ValueSource(strings = {"Deployment", "DaemonSet", "StatefulSet"})
  void aBrokenImageIsRolledBackAndNamed(String kind) {
    publish("1.0.0", workload(kind));
    publish("1.1.0", workload(kind).replace("app:1", "app:broken"));
    var addon = ready(addon(""));

    var stalled = awaitReason(addon.edit("spec: {chart: {version: 1.1.0}}"), "RolledBack");

    assertThat(stalled.getMessage())
        .contains("app 1.1.0", kind + " default/app", "ImagePullBackOff");
    assertThat(addon.at("/status/version").asText()).isEqualTo("1.0.0");
    await(
        "working pods",
        () ->
            target.client().pods().list().getItems().stream()
                .map(Readiness::isPodReady)
                .toList()
                .equals(List.of(true)));

    var revisions = revisions();
    awaitReason(addon.edit("spec: {interval: 7m}"), "RolledBack");
    live(kind, "app").delete();
    nextCheck();
    assertThat(revisions()).isEqualTo(revisions);
    assertThat(live(kind, "app").at("/spec/template/spec/containers/0/image").asText())
        .isEqualTo("app:1");
  }

  @Test
  void aDeadNodeAloneFailsNothing() {
    publish("1.0.0", workload("DaemonSet"));
    var addon = ready(addon(""));

    try (var _ = target.workloads().holdRollouts()) {
      target.node().editStatus("status: {conditions: [{type: Ready, status: Unknown}]}");
      addon.edit("spec: {values: {image: 'app:2'}}");
      letPass(Duration.ofMinutes(30));
      assertThat(addon.condition("Ready").orElseThrow().getMessage())
          .contains("node-1", "down or tainted");
    }

    ready(addon);
    assertThat(revisions()).containsExactly("superseded", "deployed");
  }

  @Test
  void theGoodRevisionOutlastsManyEditsWithinABadRollout() {
    publish("1.0.0", DEPLOYMENT);
    var addon = ready(addon(""));

    try (var _ = target.workloads().holdRollouts()) {
      for (int edit = 2; edit <= 13; edit++) {
        awaitReason(addon.edit("spec: {values: {image: 'app:%d'}}".formatted(edit)), "Progressing");
      }
      try (var _ = target.workloads().passDeadlines()) {
        awaitReason(addon, "RolledBack");
      }
    }

    assertThat(container().path("image").asText()).isEqualTo("app:1");
    assertThat(revisions()).hasSizeLessThanOrEqualTo(12);
  }

  @Test
  void aStatefulSetsPodThatNeverStartsIsReplacedAfterTheRollback() {
    publish("1.0.0", workload("StatefulSet"));
    var addon = ready(addon(""));

    try (var _ = target.workloads().holdRollouts()) {
      addon.edit("spec: {values: {image: 'app:2'}}");
      letPass(Duration.ofMinutes(12));
      awaitReason(addon, "RolledBack");

      assertThat(target.client().pods().list().getItems())
          .singleElement()
          .matches(pod -> pod.getSpec().getContainers().getFirst().getImage().equals("app:1"));
    }
  }
}
