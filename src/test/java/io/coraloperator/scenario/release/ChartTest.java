package io.coraloperator.scenario.release;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.registry.Repository;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** One cluster with no cloud, and a CoralAddon whose chart, app, the test writes itself. */
abstract class ChartTest extends SandboxTest {
  static final String DEPLOYMENT = workload("Deployment");

  Target target;
  Repository repository;

  @BeforeEach
  final void declareCluster() {
    target = leaseTarget();
    repository = sandbox.registry().newRepository();
    kubeconfigSecret("kubeconfig", target);
    applyCoral("CoralCluster", "prod", "kubeconfigSecretRef: {name: kubeconfig}");
  }

  /** A template whose pod takes the values image, container (more fields) and pod (likewise). */
  static String workload(String kind) {
    return """
      apiVersion: apps/v1
      kind: %s
      metadata: {name: app}
      spec:
        %s
        selector: {matchLabels: {app: app}}
        template:
          metadata: {labels: {app: app}}
          spec:
            {{- with .Values.pod }}{{ toYaml . | nindent 6 }}{{ end }}
            containers:
              - name: main
                image: {{ .Values.image | default "app:1" }}
                {{- with .Values.container }}{{ toYaml . | nindent 10 }}{{ end }}
      """
        .formatted(kind, kind.equals("DaemonSet") ? "" : "replicas: 1");
  }

  /** A ConfigMap that holds all the values, as helm has read them. */
  static final String ECHO =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: echo}, data: {values: {{ toJson .Values | quote }} }}";

  void publish(String version, String... templates) {
    repository.add(
        sandbox
            .registry()
            .pack(
                "app",
                version,
                IntStream.range(0, templates.length)
                    .boxed()
                    .collect(toMap(n -> "templates/" + n + ".yaml", n -> templates[n]))));
  }

  KubeObject addon(String spec) {
    return applyCoral(
        "CoralAddon",
        "app",
        "clusterRef: {name: prod}, helm: {}, release: {namespace: default}, chart: {repository: '%s', name: app, version: 1.0.0}"
            .formatted(repository.ociUrl()),
        spec);
  }

  @CanIgnoreReturnValue
  KubeObject ready(KubeObject addon) {
    awaitReady(addon);
    return addon;
  }

  void install(Installer installer, String values) {
    installer.helm(
        target,
        "install",
        "app",
        repository.ociUrl() + "/app",
        "--version=1.0.0",
        "--disable-openapi-validation",
        "--values=" + sandbox.workspace().write("by-hand.yaml", values));
    installer.sign(target, () -> renderedIn(target));
  }

  /** The objects of the release's present revision, as kubectl reads its manifest. */
  static List<ObjectId> renderedIn(Target cluster) {
    var manifest =
        sandbox.workspace().write("manifest.yaml", cluster.helm("get", "manifest", "app"));
    var found = Json.parse(cluster.kubectl("get", "--filename=" + manifest, "--output=json"));
    return (found.has("items") ? found.get("items").valueStream() : Stream.of(found))
        .map(object -> ObjectId.of(object, ""))
        .toList();
  }

  /** Creates or replaces the ConfigMap values. */
  void valuesFile(String text) {
    apply(
        Json.tree(
                Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "ConfigMap",
                    "metadata",
                    Map.of("name", "values"),
                    "data",
                    Map.of("values.yaml", text)))
            .toString());
  }

  /** Lets a routine check happen. */
  void nextCheck() {
    letPass(Duration.ofMinutes(12));
  }

  /** Two routine checks write nothing and start no process, and the second makes no dry run. */
  void assertSettled(KubeObject addon) {
    awaitReady(addon);
    var mark = traffic.mark();
    var runs = operator().helmRuns();
    nextCheck();
    var second = traffic.mark();
    nextCheck();
    assertThat(writesSince(mark)).isEmpty();
    assertThat(traffic.calls(second))
        .isNotEmpty()
        .allMatch(call -> call.operation().startsWith("GET"));
    assertThat(operator().helmRuns()).isEqualTo(runs);
    awaitReady(addon);
  }

  KubeObject live(String kind, String name) {
    return target.object(
        kind.matches("Deployment|.*Set") ? "apps/v1" : "v1", kind, "default", name);
  }

  JsonNode container() {
    return live("Deployment", "app").at("/spec/template/spec/containers/0");
  }

  /** The status of each of Helm's revisions, oldest first. */
  List<String> revisions() {
    return target.client().secrets().withLabel("owner", "helm").list().getItems().stream()
        .map(record -> record.getMetadata().getLabels())
        .sorted(Comparator.comparingInt(labels -> Integer.parseInt(labels.get("version"))))
        .map(labels -> labels.get("status"))
        .toList();
  }
}
