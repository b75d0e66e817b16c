package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.process.Child;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What make dist packs, installed from outside the checkout. The operator runs from the image's
 * files, with the environment and the service account that the installed Deployment gives it.
 */
@EndToEnd
@NoSharedOperator
@SmallChart
class InstallIT extends SandboxTest {
  private final Dist dist = Dist.of(sandbox.workspace());

  /** The management cluster, which also stands for the cluster to onboard. */
  private final Target hub = leaseTarget();

  private final Path log = sandbox.workspace().path(namespace + "-installed.log");

  private final int port = Child.freePort();

  @Test
  void installYamlOnboardsAClusterAndLogsJsonThatNamesIt() {
    hub.kubectl("apply", "--server-side", "-f", dist.path("dist/install.yaml").toString());
    hub.kubectl("wait", "--for=condition=Established", "crd", "--all");
    hub.kubectl("create", "namespace", "team");
    var account = accountInUse("team");

    try (var _ = runPodOf("coral-operator")) {
      awaitReady(declare("fleet", "prod", "{}"));

      await("the account's finalizer", () -> !account.finalizers().isEmpty());
      hub.kubectl("delete", "crd", "coralaccounts.coral-operator.io", "--timeout=60s");
    }

    assertThat(hub.agentCredential()).isPresent();
    // The JVM itself prints the one other line.
    assertThat(
            Child.read(log)
                .lines()
                .filter(line -> !line.startsWith("Picked up JAVA_TOOL_OPTIONS"))
                .map(Json::parse))
        .filteredOn(line -> line.path("message").asText().contains("Helm release"))
        .isNotEmpty()
        .allSatisfy(
            line ->
                assertThat(
                        Stream.of("kind", "namespace", "name")
                            .map(key -> line.at("/mdc/resource." + key).asText()))
                    .containsExactly("CoralCluster", "fleet", "prod"));
  }

  @Test
  void theChartOfAGitCloneOnboardsACluster() {
    // A repository of the files as they are now, which need not be committed yet.
    dist.shell(
        """
        git init --quiet --bare origin.git
        git="git --git-dir=$PWD/origin.git --work-tree=. -c user.name=test -c user.email=test@example.com"
        (cd '%s' && $git add helm crds deploy && $git commit --quiet --message=Snapshot)
        git clone --quiet "file://$PWD/origin.git" clone
        """
            .formatted(Path.of("").toAbsolutePath()));
    hub.helm(
        "install",
        "coral-operator",
        dist.path("clone/helm").toString(),
        "--namespace=coral-system",
        "--create-namespace",
        "--set=image.repository=" + Dist.IMAGE);

    try (var _ = runPodOf("coral-operator")) {
      awaitReady(declare("fleet", "prod", "{}"));
    }
    assertThat(hub.agentCredential()).isPresent();
  }

  @Test
  void theChartOnboardsOnlyItsNamespacesAndItsShard() {
    hub.kubectl("create", "namespace", "fleet");
    hub.helm(
        "install",
        "eu",
        dist.chart().toString(),
        "--namespace=coral-system",
        "--create-namespace",
        "--set=watchNamespaces={fleet},shard.name=eu",
        "--set-literal=shard.selector=region in (eu)");
    hub.kubectl("wait", "--for=condition=Established", "crd", "--all");
    // It is older, so it would hold the cluster if it counted.
    var unwatched = declare("elsewhere", "unwatched", "{region: eu}");
    unwatched.editStatus("status: {endpoint: '%s'}".formatted(hub.endpoint()));
    var otherShard = declare("fleet", "other-shard", "{region: us}");
    var account = accountInUse("elsewhere");
    var noShard = declare("fleet", "no-shard", "{region: mars}");
    noShard.editStatus("status: {agentVersion: 0.9.0}");
    // The Lease of a second release, in another namespace.
    hub.apply(
        """
        apiVersion: coordination.k8s.io/v1
        kind: Lease
        metadata: {name: coral-operator-us, namespace: elsewhere}
        spec: {holderIdentity: 'pod; selector: region in (us); namespaces: ', renewTime: '%s'}
        """
            .formatted(
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", ".000000Z")));
    var otherShardsPool = declarePool("other-shard", "{region: eu}");

    try (var _ = runPodOf("coral-operator-eu")) {
      var own = declare("fleet", "prod", "{region: eu}");
      awaitReady(own);
      // With no cloud it can only stall, which shows that it was run.
      awaitStalled(declarePool("prod", "{region: us}"));

      hub.kubectl("delete", "secret", "prod", "--namespace=fleet");
      awaitReason(own, "SecretNotFound");

      hub.apply(
          """
          apiVersion: coral-operator.io/v1alpha1
          kind: CoralAccount
          metadata: {name: default}
          spec:
            allowedNamespaces: [fleet]
            aws: {credentialsSecretRef: {namespace: elsewhere, name: unwatched}, endpoint: '%1$s'}
          ---
          apiVersion: coral-operator.io/v1alpha1
          kind: CoralCluster
          metadata: {name: eks, namespace: fleet, labels: {region: eu}}
          spec: {clusterResourceId: 'arn:aws:eks:eu-west-1:123456789012:cluster/eks'}
          """
              .formatted(sandbox.aws().endpoint()));
      assertThat(
              awaitStalled(hub.object("coral-operator.io/v1alpha1", "CoralCluster", "fleet", "eks"))
                  .getMessage())
          .contains("may not read Secret elsewhere/unwatched", "watchNamespaces");

      assertThat(awaitStalled(noShard).getReason()).isEqualTo("NoShard");
      assertThat(noShard.at("/status/agentVersion").asText()).isEqualTo("0.9.0");
      assertThat(metrics()).contains("coral_clusters_without_shard 1.0");
      noShard.edit("{metadata: {labels: {region: eu}}}");
      awaitReason(noShard, "AlreadyClaimed");
      assertThat(metrics()).contains("coral_clusters_without_shard 0.0");
      assertThat(unwatched.conditions()).isEmpty();
      assertThat(otherShard.conditions()).isEmpty();
      assertThat(otherShardsPool.conditions()).isEmpty();

      // Its user is another operator's, and keeps it all the same, but not past its own CRD.
      account.delete();
      assertThat(awaitReason(account, "WaitingForDependents").getMessage())
          .contains("CoralCluster elsewhere/user");
      await("the account's events", () -> !account.events().isEmpty());
      hub.kubectl("delete", "crd", "coralclusters.coral-operator.io", "--wait=false");
      awaitGone(account);
    }

    assertThat(
            hub.object("coordination.k8s.io/v1", "Lease", "coral-system", "coral-operator-eu")
                .exists())
        .isTrue();
  }

  private KubeObject declare(String namespace, String name, String labels) {
    return hub.apply(
        """
        {apiVersion: v1, kind: Namespace, metadata: {name: %1$s}}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: %2$s, namespace: %1$s}
        stringData: %4$s
        ---
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralCluster
        metadata: {name: %2$s, namespace: %1$s, labels: %3$s}
        spec: {kubeconfigSecretRef: {name: %2$s}, agent: %5$s}
        """
            .formatted(
                namespace,
                name,
                labels,
                Json.tree(
                    Map.of(
                        "value",
                        hub.adminKubeconfig(),
                        "token",
                        sandbox.controlPlane().issueToken())),
                agentSpec(name)));
  }

  /** An account with no cloud, and a suspended cluster that holds a claim through it. */
  private KubeObject accountInUse(String by) {
    hub.apply(
            """
            apiVersion: coral-operator.io/v1alpha1
            kind: CoralCluster
            metadata: {name: user, namespace: %s, finalizers: [coral-operator.io/connection]}
            spec:
              clusterResourceId: 'arn:aws:eks:eu-west-1:123456789012:cluster/user'
              accountRef: {name: used}
              suspend: true
              agent: %s
            """
                .formatted(by, agentSpec("user")))
        .editStatus("status: {claim: {state: Held}}");
    return hub.apply(
        "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: used}, spec: {allowedNamespaces: [%s]}}"
            .formatted(by));
  }

  private String metrics() {
    try (var http = new Client()) {
      return http.get(URI.create("http://127.0.0.1:%d/q/metrics".formatted(port))).body();
    }
  }

  private KubeObject declarePool(String cluster, String labels) {
    return hub.apply(
        """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralNodePool
        metadata: {name: %1$s, namespace: fleet, labels: %2$s}
        spec: {clusterRef: {name: %1$s}, name: work, size: 1}
        """
            .formatted(cluster, labels));
  }

  /** Does what a kubelet would, with this JVM's Java standing in for the base image's. */
  private Child runPodOf(String deployment) {
    hub.kubectl("wait", "--for=condition=Established", "crd", "--all");
    var pod =
        hub.object("apps/v1", "Deployment", "coral-system", deployment).at("/spec/template/spec");
    assertThat(pod.at("/containers/0/image").asText())
        .isEqualTo(
            Json.parse(dist.shell("tar -xOf dist/coral-operator-image-*.tar manifest.json"))
                .at("/0/RepoTags/0")
                .asText())
        .startsWith(Dist.IMAGE);
    var token =
        hub.kubectl(
            "create", "token", pod.path("serviceAccountName").asText(), "--namespace=coral-system");
    var kubeconfig =
        Child.read(hub.kubeconfigFile()).replaceFirst("token: .*", "token: " + token.strip());
    var root = dist.path("root");
    var environment = new HashMap<String, String>();
    pod.at("/containers/0/env")
        .forEach(
            variable ->
                environment.put(variable.path("name").asText(), variable.path("value").asText()));
    environment.putAll(
        Map.of(
            "PATH",
            root.resolve("usr/local/bin")
                + ":"
                + Path.of(System.getProperty("java.home"), "bin")
                + ":/bin",
            "HOSTNAME",
            deployment,
            "KUBECONFIG",
            sandbox.workspace().write(namespace + "-kubeconfig", kubeconfig).toString(),
            "CORAL_CA_FILE",
            sandbox.workspace().caFile().toString(),
            "QUARKUS_HTTP_HOST",
            "127.0.0.1",
            "QUARKUS_HTTP_PORT",
            String.valueOf(port),
            "AWS_EC2_METADATA_DISABLED",
            "true"));
    var command =
        new ArrayList<>(
            List.of("env", "--chdir=" + root + dist.imageConfig().path("WorkingDir").asText()));
    dist.imageConfig()
        .path("Entrypoint")
        .forEach(
            word ->
                command.add(word.asText().startsWith("/") ? root + word.asText() : word.asText()));
    return new Child(command, environment, log);
  }
}
