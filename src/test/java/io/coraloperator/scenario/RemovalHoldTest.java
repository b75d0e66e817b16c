package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Removals that come in a burst are held until someone confirms them. */
class RemovalHoldTest extends RemovalTest {

  @Test
  void aBadCommitIsHeldWholeAndTheRunbookBringsTheFleetBack() throws IOException {
    addSecondCluster();
    var fleet = readyFleet();
    var clusters = fleet.subList(0, 2);
    var credentials = List.of(target.agentCredential(), second.agentCredential());
    var pods = List.of(target.agentPodHistory(), second.agentPodHistory());
    var mark = traffic.mark();

    clusters.forEach(it -> it.edit("spec: {agent: null}"));

    for (var held : clusters) {
      assertThat(awaitHeld(held))
          .startsWith("The agent of this CoralCluster is being removed, which takes away")
          .contains("confirm-removal", "Orphan", "restore spec.agent");
      await(
          "a warning",
          () ->
              held.events().stream()
                  .anyMatch(
                      it ->
                          it.getType().equals("Warning") && it.getReason().equals("RemovalHeld")));
    }
    assertThat(operator().metrics()).contains("coral_removals_held{kind=\"CoralCluster\"} 2.0");

    // The hold outlasts the other half of its burst, a restart and the loss of status.
    awaitReady(declareDev());
    operator().kill();
    clusters.getFirst().editStatus("status: null");
    operator().start();
    awaitHeld(clusters.getFirst());
    awaitReady(declare(""));
    assertThat(clusters.getFirst().get().toString()).doesNotContain("removal");

    // A prune of everything, the account and the Secrets included.

    var accountManifest = (ObjectNode) account.get();
    management()
        .kubectl(
            "delete",
            "secrets,coralaccounts,coralclusters,coraladdons,coralnodepools",
            "--all",
            "--wait=false",
            "-n",
            namespace);
    fleet.forEach(this::awaitHeld);

    follow("Git deleted my fleet");
    fleet.forEach(this::awaitGone);
    awaitGone(account);
    secret("aws", aws.secretData());
    accountManifest.remove("status");
    accountManifest.putObject("metadata").put("name", namespace);
    apply(accountManifest.toString());
    readyFleet();

    assertThat(writesSince(mark)).isEmpty();
    assertThat(List.of(target.agentCredential(), second.agentCredential())).isEqualTo(credentials);
    assertThat(List.of(target.agentPodHistory(), second.agentPodHistory())).isEqualTo(pods);
  }

  @Test
  void oneDeletionJustWorksAndMakesABurstWithTheNextThroughItsAccount() {
    addSecondCluster();
    String other = namespace + "-other";
    management().createNamespace(other);
    account.edit("spec: {allowedNamespaces: ['*']}");
    var prod = connect("");
    var classes = addon("prod");
    var theirs = addonOfDevIn(other);
    var orphaned =
        declare(
            "orphaned",
            "clusterResourceId: '%s', agent: null, deletionPolicy: Orphan".formatted(dev.arn()));
    awaitReady(
        applyCoral(
            "CoralAddon",
            "stays",
            "clusterRef: {name: orphaned}, serviceDnsMappings: {db: {targetDns: db.example.com}}"));
    await("the cluster to know of its add-on", () -> !orphaned.finalizers().isEmpty());
    orphaned.deleteUnconfirmed();
    awaitReady(classes);
    awaitReady(theirs);

    // However much goes from one cluster, that is no burst.
    prod.deleteUnconfirmed();
    classes.deleteUnconfirmed();
    assertThat(
            awaitCondition(prod, "a start time", it -> it.getMessage().contains("It starts at"))
                .getMessage())
        .startsWith("This CoralCluster is being removed");
    var removal = prod.at("/status/removal");
    assertThat(
            Duration.between(
                Instant.parse(removal.path("askedAt").asText()),
                Instant.parse(removal.path("startsAt").asText())))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(30));
    var mark = traffic.mark();
    awaitGone(classes);
    assertThat(priorityClass(target).exists()).isFalse();
    await("the disconnect", Duration.ofMinutes(2), () -> !prod.exists());
    assertThat(roles()).isEmpty();
    assertThat(traffic.since(mark, call -> call.write() && call.subject().contains("zoorik")))
        .isNotEmpty()
        .allMatch(it -> !it.time().isBefore(Instant.parse(removal.path("startsAt").asText())));

    awaitGone(orphaned);

    operator().restart();
    theirs.deleteUnconfirmed();
    assertThat(awaitHeld(theirs)).contains("CoralAccount " + namespace).doesNotContain("prod");
    assertThat(priorityClass(second).exists()).isTrue();

    theirs.confirmRemoval();
    awaitGone(theirs);
    assertThat(priorityClass(second).exists()).isFalse();
  }

  @Test
  @EndToEnd
  void aBurstSpansShardsAndAConfirmationServesOneRemoval() {
    addSecondCluster();
    var prod = connect("");
    var blue = declareDev().edit("metadata: {labels: {shard: blue}}");
    awaitReady(blue);
    operator().stop();
    try (var _ = sandbox.newOperator("blue", Map.of("CORAL_SHARD_SELECTOR", "shard=blue")).start();
        var _ =
            sandbox.newOperator("rest", Map.of("CORAL_SHARD_SELECTOR", "shard!=blue")).start()) {
      List.of(prod, blue).forEach(it -> it.edit("spec: {agent: null}"));
      List.of(prod, blue).forEach(this::awaitHeld);

      awaitReady(blue.annotate("coral-operator.io/confirm-removal", "True"));

      assertThat(second.agentCredential()).isEmpty();
      assertThat(blue.at("/metadata/annotations").toString()).doesNotContain("removal");
      reconcile(prod);
      awaitHeld(prod);
      assertThat(target.agentCredential()).isPresent();
    }
  }

  @Test
  void aSuspendedRemovalCountsAndSoDoesAnAccountThatHasGone() {
    addSecondCluster();
    String other = namespace + "-other";
    management().createNamespace(other);
    account.edit("spec: {allowedNamespaces: ['*']}");
    var prod = connect("");
    var theirs = addonOfDevIn(other);
    awaitReady(theirs);
    awaitReason(prod.edit("spec: {suspend: true}"), "Suspended");
    operator().stop();
    account.edit("metadata: {finalizers: null}").delete();
    prod.deleteUnconfirmed();
    theirs.deleteUnconfirmed();

    operator().start();

    awaitHeld(theirs);
    awaitHeld(prod.edit("spec: {suspend: false}"));
  }

  @Test
  void aDisconnectThatTheLastReleaseBeganIsNeverHeld() {
    addSecondCluster();
    var clusters = List.of(declare(""), declareDev());
    clusters.forEach(this::awaitReady);
    operator().stop();
    for (var begun : clusters) {
      begun.editStatus(
          "status: {claim: null, disconnect: {startedAt: '%s'}}".formatted(SandboxClock.now()));
      begun.deleteUnconfirmed();
    }

    operator().start();

    clusters.forEach(this::awaitGone);
  }

  private List<KubeObject> readyFleet() {
    var fleet = List.of(declare(""), declareDev(), addon("prod"), addon("dev"), pool());
    fleet.forEach(this::awaitReady);
    return fleet;
  }

  private KubeObject addonOfDevIn(String other) {
    return apply(
        """
        {apiVersion: coral-operator.io/v1alpha1, kind: CoralCluster, metadata: {name: dev, namespace: %1$s},
         spec: {clusterResourceId: '%2$s', accountRef: {name: %3$s}}}
        ---
        {apiVersion: coral-operator.io/v1alpha1, kind: CoralAddon, metadata: {name: classes, namespace: %1$s},
         spec: {clusterRef: {name: dev}, %4$s}}
        """
            .formatted(other, dev.arn(), namespace, CLASSES));
  }

  private KubeObject priorityClass(Target in) {
    return in.object("scheduling.k8s.io/v1", "PriorityClass", "", "high");
  }

  private String awaitHeld(KubeObject resource) {
    var held =
        awaitCondition(
            resource,
            "a held removal",
            it ->
                it.getType().equals("Stalled")
                    && it.getStatus().equals("True")
                    && it.getReason().equals("RemovalHeld"));
    return held.getMessage();
  }
}
