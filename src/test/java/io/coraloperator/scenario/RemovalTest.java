package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** What a deletion takes away, and which accidents are held. Two EKS clusters share one account. */
@SmallChart
class RemovalTest extends EksSandboxTest {
  private static final String CLASSES = "priorityClasses: {high: {value: 100}}";

  private Target second;
  private EksCluster dev;

  private void addSecondCluster() {
    second = leaseTarget();
    dev = aws.addCluster("dev", second);
    tokenSecret("dev-token");
  }

  private KubeObject declareDev() {
    return declare(
        "dev",
        "clusterResourceId: '%s', agent: {connectTokenSecretRef: {name: dev-token}}"
            .formatted(dev.arn()));
  }

  private KubeObject addon(String clusterName) {
    return applyCoral(
        "CoralAddon",
        clusterName + "-classes",
        "clusterRef: {name: %s}, %s".formatted(clusterName, CLASSES));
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

  private KubeObject pool() {
    account.edit("spec: {allowedRoles: ['*']}");
    return applyCoral(
        "CoralNodePool",
        "blue",
        "clusterRef: {name: prod}, name: blue, size: 2, deletionPolicy: Delete, eks: {nodeRoleArn: '%s', subnets: [subnet-a]}"
            .formatted(arnOf("nodes")));
  }

  private List<KubeObject> readyFleet() {
    var fleet = List.of(declare(""), declareDev(), addon("prod"), addon("dev"), pool());
    fleet.forEach(this::awaitReady);
    return fleet;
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

  /** Runs the commands that the manual gives under a heading. */
  private void follow(String heading) throws IOException {
    String section =
        Files.readString(Path.of("docs/removal.md")).split("\n## " + heading + "\n", 2)[1];
    String commands = StringUtils.substringBetween(section, "```sh\n", "```");
    management()
        .server()
        .run("bash", "-euo", "pipefail", "-c", commands.replace("-n fleet", "-n " + namespace));
  }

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
  void deletingTheNamespaceLeavesEverythingButWhatIsConfirmed() {
    addSecondCluster();
    var bare = applyAgentOnlyCluster("bare", second);
    var classes = addon("bare");
    var confirmed = connect("").confirmRemoval();
    awaitReady(bare);
    awaitReady(classes);
    awaitReason(classes.edit("spec: {suspend: true}"), "Suspended");
    // The account's Secret is kept where the operator's own are, so it outlasts the namespace.
    management().secret(Management.OPERATOR_NAMESPACE, "aws", aws.secretData());
    account.edit(
        "spec: {aws: {credentialsSecretRef: {namespace: %s}}}"
            .formatted(Management.OPERATOR_NAMESPACE));
    var credential = second.agentCredential();
    var mark = traffic.mark();

    var doomed = management().createNamespace(namespace);
    doomed.delete();
    awaitGone(doomed);

    assertThat(confirmed.exists()).isFalse();
    assertThat(roles()).isEmpty();
    assertThat(target.agentCredential()).isEmpty();
    assertThat(operator().log())
        .contains(namespace + "/bare: Released: Its namespace is being deleted");

    management().createNamespace(namespace);
    kubeconfigSecret("kubeconfig", second);
    awaitReady(
        applyCoral(
            "CoralCluster",
            "bare",
            "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("none")));
    awaitReady(addon("bare"));
    assertThat(second.agentCredential()).isEqualTo(credential);
    assertThat(writesSince(mark)).noneMatch(second::received);
  }

  @Test
  @EndToEnd
  void deletingTheDefinitionsLeavesEverythingAndFinishes() {
    var fleet = List.of(declare("").confirmRemoval(), addon("prod"), pool());
    fleet.forEach(this::awaitReady);
    var accountManifest = (ObjectNode) account.get();
    var mark = traffic.mark();

    try {
      management().kubectl("delete", "--timeout=60s", "-f", "crds");
      assertThat(operator().log())
          .contains(namespace + "/blue: Released: Its CRD is being deleted");

      management().kubectl("apply", "--server-side", "-f", "crds");
      management().kubectl("wait", "--for=condition=Established", "-f", "crds");
      accountManifest.remove("status");
      accountManifest.putObject("metadata").put("name", namespace);
      apply(accountManifest.toString());
      List.of(declare(""), addon("prod"), pool()).forEach(this::awaitReady);
      assertThat(writesSince(mark)).isEmpty();
    } finally {
      // The next test gets the first definitions back, and must not meet watches in back-off.
      operator().kill();
    }
  }

  @Test
  void aClustersSuspendAndPlanFreezeItsAddOnsAndPoolsAndTheirFinalizersCanBeCleared()
      throws IOException {
    var prod = connect("agent: null");
    var parts = List.of(addon("prod"), pool());
    parts.forEach(this::awaitReady);
    var mark = traffic.mark();

    prod.edit("spec: {suspend: true}");
    parts.forEach(
        part ->
            assertThat(awaitReason(part, "Suspended").getMessage())
                .contains("spec.suspend of CoralCluster prod"));
    awaitReason(parts.getFirst().edit("spec: {priorityClasses: {high: {value: 5}}}"), "Suspended");
    awaitReason(parts.getLast().edit("spec: {size: 0}"), "Suspended");

    prod.edit("spec: {suspend: false, mode: Plan}");
    for (var part : parts) {
      assertThat(awaitReason(part, "ChangesPending").getMessage())
          .contains("spec.mode of CoralCluster prod");
      part.delete();
      awaitCondition(
          part, "a held deletion", it -> it.getMessage().contains("Plan mode holds this removal"));
    }

    operator().stop();
    follow("The operator is gone");
    parts.forEach(this::awaitGone);
    assertThat(writesSince(mark)).isEmpty();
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
}
