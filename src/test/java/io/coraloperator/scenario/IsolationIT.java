package io.coraloperator.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Kubeconfigs;
import io.coraloperator.sandbox.process.Child;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One resource's trouble is not another's, and one operator's shard is not another's. */
@EndToEnd
@SmallChart
class IsolationIT extends AgentTest {
  @Test
  void moreBrokenClustersThanPlacesDoNotHoldUpAHealthyOne() {
    var silent = leaseTarget();
    var hang = traffic.on(silent::received).hang();
    kubeconfigSecret("silent", silent);
    var dead =
        IntStream.range(0, 60)
            .mapToObj(n -> cluster("dead-" + n, "kubeconfigSecretRef: {name: silent}"))
            .toList();

    try (var breaksOff = serving(() -> new PipedInputStream(new PipedOutputStream()));
        var goesOn = serving(() -> new NullInputStream(Long.MAX_VALUE))) {
      var halfAnswered = clusterAt("breaks-off", breaksOff);
      // With a worker for each, none would be free until the first of them timed out.
      await("all of them to be waiting at once", () -> hang.hits() >= dead.size());
      var flooded = clusterAt("goes-on", goesOn);
      assertThat(awaitReason(flooded, "ClusterUnreachable").getMessage())
          .contains("limit of 32 MiB");
      flooded.delete();
      readyCluster("");
      dead.forEach(cluster -> awaitReason(cluster, "ClusterUnreachable"));
      assertThat(awaitReason(halfAnswered, "ClusterUnreachable").getMessage()).contains("Timeout");
    }
  }

  /** A server that sends its headers, and then whatever the body gives. */
  private static Server serving(IOSupplier<InputStream> body) {
    return Server.https(
        sandbox.pki(),
        _ -> new Response(200, Map.of(), new byte[0], Optional.of(Uncheck.get(body))));
  }

  private KubeObject clusterAt(String name, Server server) {
    secret(
        name,
        Map.of(
            "value",
            Kubeconfigs.of(name, server.uri(), sandbox.pki().caPem(), "token: any-token")));
    return cluster(name, "kubeconfigSecretRef: {name: %s}".formatted(name));
  }

  @Test
  @NoSharedOperator
  void aChartThatLoopsOrAllocatesWithoutEndFailsAlone(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("Chart.yaml"), "{apiVersion: v2, name: coral-agent, version: 1.0.0}");
    Files.writeString(
        Files.createDirectory(folder.resolve("templates")).resolve("runaway.yaml"),
        """
        {{- $text := "x" }}{{ $many := until 100000 }}
        {{- range $many }}{{ range $many }}{{ if $.Values.grow }}{{ $text = cat $text $text }}{{ end }}{{ end }}{{ end }}
        """);
    var repository =
        sandbox.registry().newRepository().add(sandbox.registry().pack(folder, "7.0.0", "1"));
    kubeconfigSecret("other", leaseTarget());
    operator().stop();
    try (var _ = sandbox.newOperator("impatient", Map.of("CORAL_HELM_DEADLINE", "10s")).start()) {
      var runaway =
          cluster(
              "runaway",
              "kubeconfigSecretRef: {name: other}, agent: {connectTokenSecretRef: {name: %s}, chart: {repository: '%s', version: 7.0.0}}"
                  .formatted(anotherToken(), repository.ociUrl()));
      readyCluster("");
      assertThat(awaitReason(runaway, "HelmFailed").getMessage()).contains("limit of 10 s");

      runaway.edit("spec: {agent: {values: {grow: true}}}");
      assertThat(awaitReason(runaway, "HelmFailed").getMessage()).contains("256 MiB of memory");
    }
  }

  @Test
  void aKeyLongerThanTheClientReadsByDefaultStopsNoWatch() {
    var cluster = cluster("long", "mode: Plan");
    management()
        .kubectl(
            "patch",
            "coralcluster",
            "long",
            "-n",
            namespace,
            "--type=merge",
            "-p",
            "{\"spec\":{\"agent\":{\"values\":{\"%s\":1}}}}".formatted("k".repeat(60_000)));

    await(
        "a plan for the edit",
        () ->
            management()
                .kubectl(
                    "get",
                    "coralcluster",
                    cluster.name(),
                    "-n",
                    namespace,
                    "-o",
                    "jsonpath={.status.observedGeneration} {.status.conditions[0].reason}")
                .equals("2 ChangesPending"));
    management().kubectl("delete", "coralcluster", "long", "-n", namespace);
  }

  @Test
  void valuesThatExpandPastTheLimitStallOnlyTheirOwnResources() {
    long process = sandbox.operator().handle().pid();
    var list = "[" + "{},".repeat(330_000) + "{}]";
    var aliases = "a: &a [" + "{},".repeat(300) + "{}]\nb: [" + "*a,".repeat(490) + "]";
    var longKeys =
        "? "
            + "k".repeat(100_000)
            + "\n: {"
            + IntStream.range(0, 9000).mapToObj(n -> "k" + n).collect(joining(","))
            + "}";
    var text = "a: &a " + "x".repeat(300_000) + "\nb: [" + "*a,".repeat(900) + "]";
    var limits =
        Map.of(
            withValuesFrom("list", "a: " + list), "200,000 keys and values",
            withValuesFrom("aliases", aliases), "200,000 keys and values",
            withValuesFrom("keys", longKeys), "4 MiB for the full paths",
            withValuesFrom("text", text), "4 MiB of text");
    var nearly = "mode: Plan, agent: {valuesFrom: [{kind: ConfigMap, name: nearly}], values: %s}";
    // Helm itself refuses a file that is over 99% aliases.
    valuesConfigMap("nearly", "a: &a [" + "{},".repeat(4063) + "]\nb: [" + "*a,".repeat(48) + "]");
    var within = cluster("within", nearly.formatted("{c: 1}"));
    var past = cluster("past", nearly.formatted("{c: [" + "1,".repeat(1000) + "1]}"));

    awaitReady(applyAgentOnlyCluster("healthy", leaseTarget()));
    limits.forEach(
        (cluster, limit) ->
            assertThat(awaitReason(cluster, "InvalidValues").getMessage())
                .contains("ConfigMap " + namespace + "/" + cluster.name(), limit));
    assertThat(awaitReason(past, "InvalidValues").getMessage())
        .contains("The field values", "200,000");
    awaitReason(within, "ChangesPending");
    assertThat(sandbox.operator().handle().isAlive()).isTrue();
    assertThat(sandbox.operator().handle().pid()).isEqualTo(process);
  }

  /** A cluster whose 32 sources all hold this text. */
  private KubeObject withValuesFrom(String name, String text) {
    valuesConfigMap(name, text);
    var sources = Collections.nCopies(32, "{kind: ConfigMap, name: %s}".formatted(name));
    return cluster(name, "mode: Plan, agent: {valuesFrom: %s}".formatted(sources));
  }

  private void valuesConfigMap(String name, String text) {
    var configMap =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .addToData("values.yaml", text);
    management().client().resource(configMap.build()).inNamespace(namespace).create();
  }

  @Test
  @NoSharedOperator
  void aSilentRepositoryAndAnEndlessHookHoldUpNobodyAndACrashLeavesNoSecret(@TempDir Path folder)
      throws IOException {
    Files.writeString(
        folder.resolve("Chart.yaml"), "{apiVersion: v2, name: coral-agent, version: 1.0.0}");
    // No controller runs Jobs here.
    Files.writeString(
        Files.createDirectory(folder.resolve("templates")).resolve("hook.yaml"),
        """
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: any}]}}}
        """);
    var hooked =
        sandbox.registry().newRepository().add(sandbox.registry().pack(folder, "7.0.0", "1"));
    var silent = sandbox.registry().newRepository();
    var hang = traffic.on(silent::received).hang();
    var other = leaseTarget();
    kubeconfigSecret("other", other);
    secret("values", Map.of("values.yaml", "password: a-secret-value"));
    operator().stop();

    try (var single = sandbox.newOperator("single", Map.of("CORAL_HELM_PROCESSES", "1")).start();
        // The same name gives it the same temporary folder.
        var neighbour =
            sandbox.newOperator("single", Map.of("CORAL_SHARD_SELECTOR", "shard=none"))) {
      var endless =
          cluster(
              "endless",
              "kubeconfigSecretRef: {name: other}, agent: {connectTokenSecretRef: {name: %s}, valuesFrom: [{kind: Secret, name: values}], chart: {repository: '%s', version: 7.0.0}}"
                  .formatted(anotherToken(), hooked.ociUrl()));
      awaitMessage(endless, "Helm is waiting for the hook Job migrate");
      var helm =
          single.handle().descendants().filter(IsolationIT::installs).findAny().orElseThrow();
      var waiting =
          IntStream.range(0, 6)
              .mapToObj(
                  n ->
                      cluster(
                          "waiting-" + n,
                          "mode: Plan, agent: {chart: {repository: '%s', version: 1.%d.0}}"
                              .formatted(silent.ociUrl(), n)))
              .toList();
      waiting.forEach(cluster -> awaitMessage(cluster, silent.ociUrl()));
      assertThat(hang.hits()).isBetween(1, 2);
      readyCluster(
          "agent: {chart: {repository: '%s', version: 1.0.0}}"
              .formatted(sandbox.registry().newRepository().ociUrl()));
      hang.close();
      await(
          "a plan, once the repository answers",
          () -> waiting.stream().anyMatch(it -> !plan(it).isEmpty()));

      neighbour.start();
      assertThat(helm.isAlive()).isTrue();
      assertThat(temporaryFiles("single")).contains(other.adminToken(), "a-secret-value");
      // The operator alone, as outside a container.
      single.handle().destroyForcibly();
      single.handle().onExit().join();
      neighbour.restart();
      assertThat(temporaryFiles("single")).doesNotContain(other.adminToken(), "a-secret-value");
      await("the orphaned helm to end", () -> !installs(helm));
    }
  }

  private void awaitMessage(KubeObject resource, String part) {
    await(
        resource + " to say " + part,
        () ->
            resource
                .condition("Ready")
                .filter(ready -> ready.getMessage().contains(part))
                .isPresent());
  }

  /** A process that has ended has no command line, even if nothing has reaped it. */
  private static boolean installs(ProcessHandle process) {
    return process.info().commandLine().filter(line -> line.contains("helm install")).isPresent();
  }

  private static String temporaryFiles(String operator) throws IOException {
    try (var files = Files.walk(sandbox.workspace().path(operator + "/tmp"))) {
      return files.filter(Files::isRegularFile).map(Child::read).collect(joining());
    }
  }

  @Test
  @NoSharedOperator
  void shardsSplitTheFleetAndClaimsSpanThem() {
    operator().stop();
    try (var blue =
            sandbox.newOperator("blue", Map.of("CORAL_SHARD_SELECTOR", "shard=blue")).start();
        var rest =
            sandbox.newOperator("rest", Map.of("CORAL_SHARD_SELECTOR", "shard!=blue")).start()) {
      var first = readyCluster("");
      var second = cluster("second", "suspend: true").edit("{metadata: {labels: {shard: blue}}}");
      awaitReason(second.edit("spec: {suspend: false}"), "AlreadyClaimed");
      assertThat(blue.helmRuns()).isEmpty();
      var restRuns = rest.helmRuns();

      first.delete();
      awaitGone(first);
      awaitReady(second);
      awaitReady(second.edit("spec: {agent: {values: {clusterName: blue}}}"));

      assertThat(revisions()).containsExactly("superseded", "deployed");
      assertThat(blue.helmRuns()).anyMatch(run -> run.startsWith("upgrade"));
      assertThat(rest.helmRuns()).isEqualTo(restRuns);
    }
  }

  private String anotherToken() {
    tokenSecret("another-token");
    return "another-token";
  }

  @Test
  void valuesNestedDeeperThanTheClientCanReadStallOnlyTheirOwnResource() {
    var deep = cluster("deep", "mode: Plan");
    management()
        .kubectl(
            "patch",
            "coralcluster",
            "deep",
            "-n",
            namespace,
            "--type=merge",
            "-p",
            "{\"spec\":{\"agent\":{\"values\":%s1%s}}}"
                .formatted("{\"a\":".repeat(2000), "}".repeat(2000)));
    Supplier<String> stalled =
        () ->
            management()
                .kubectl(
                    "get",
                    "coralcluster",
                    deep.name(),
                    "-n",
                    namespace,
                    "-o",
                    "jsonpath={.status.conditions[0].message}");

    await("the refusal", () -> stalled.get().contains("100 levels"));
    operator().restart();
    readyCluster("");
  }
}
