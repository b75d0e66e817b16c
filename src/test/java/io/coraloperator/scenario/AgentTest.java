package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.Event;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** One target and one CoralCluster with no cloud, for tests of the agent's release. */
abstract class AgentTest extends SandboxTest {
  Target target;
  String token;

  @BeforeEach
  final void storeSecrets() {
    target = leaseTarget();
    kubeconfigSecret("kubeconfig", target);
    token = tokenSecret("token");
  }

  /** Applies the usual manifest with {@code spec}, YAML such as "mode: Plan", merged over it. */
  KubeObject cluster(String name, String spec) {
    return applyCoral(
        "CoralCluster",
        name,
        "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("token"),
        spec);
  }

  KubeObject readyCluster(String spec) {
    var cluster = cluster("prod", spec);
    awaitReady(cluster);
    return cluster;
  }

  /** As the vendor's guide has it, with the token as a value. */
  void installByHand(String release, String releaseNamespace, String... more) {
    target.helm(
        Stream.concat(
                Stream.of(
                    "install",
                    release,
                    sandbox.registry().shared().ociUrl() + "/coral-agent",
                    "--version=1.0.0",
                    "--namespace=" + releaseNamespace,
                    "--create-namespace",
                    "--disable-openapi-validation",
                    "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
                    "--set=connectToken.value=" + token),
                Stream.of(more))
            .toArray(String[]::new));
    await("the agent to enrol", () -> target.agentCredential().isPresent());
  }

  /** The status of each of Helm's revisions, oldest first, in any namespace. */
  List<String> revisions() {
    return target
        .client()
        .secrets()
        .inAnyNamespace()
        .withLabel("owner", "helm")
        .list()
        .getItems()
        .stream()
        .map(record -> record.getMetadata().getLabels())
        .sorted(Comparator.comparingInt(labels -> Integer.parseInt(labels.get("version"))))
        .map(labels -> labels.get("status"))
        .toList();
  }

  JsonNode helmValues() {
    return KubeObject.documents(
            target.helm("get", "values", "coral-agent", "--namespace=default", "--output=json"))
        .getFirst();
  }

  KubeObject inAgentNamespace(String kind, String name) {
    return target.object("v1", kind, "zoorik-agent", name);
  }

  KubeObject config() {
    return inAgentNamespace("ConfigMap", "zoorik-agent-config");
  }

  String awaitEvent(KubeObject resource, String reason, String containing) {
    return awaitValue(
        "the event " + reason + " with " + containing,
        () ->
            resource.events().stream()
                .filter(
                    event ->
                        event.getReason().equals(reason) && event.getMessage().contains(containing))
                .map(Event::getMessage)
                .findFirst());
  }

  /** Status, events, the log and helm's command lines. */
  String everythingShown(KubeObject resource) {
    return resource.status()
        + "\n"
        + resource.events()
        + "\n"
        + operator().log()
        + "\n"
        + operator().helmRuns()
        + operator().metrics();
  }

  /** Leaves the release as 0.1.0 did, which kept the facts of these labels in status alone. */
  void dropMarks() {
    target.kubectl(
        "label",
        "secrets",
        "--all-namespaces",
        "--selector=owner=helm",
        "coral-operator.io/purpose-",
        "coral-operator.io/rolled-out-",
        "coral-operator.io/spent-token-",
        "coral-operator.io/reenrolled-");
  }

  /** Nothing has been written but labels on Helm's record. */
  void assertOnlyMarkedSince(Traffic.Mark mark) {
    assertThat(writesSince(mark))
        .isNotEmpty()
        .allSatisfy(
            write -> {
              assertThat(write.operation()).isEqualTo("PATCH secrets");
              assertThat(write.subject()).contains("sh.helm.release.v1.");
            });
  }
}
