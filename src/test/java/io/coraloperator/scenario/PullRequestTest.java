package io.coraloperator.scenario;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.cli.Pipeline;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.registry.Repository;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A repository of manifests, and a pipeline that plans its pull requests. */
@SmallChart
abstract class PullRequestTest extends SandboxTest {
  /** By name. */
  final Map<String, String> repository = new TreeMap<>();

  Pipeline ci;

  @BeforeEach
  final void openPipeline() {
    ci = new Pipeline(sandbox, namespace);
  }

  void commit(String kind, String name, String... layers) {
    repository.put(name, manifest(kind, name, layers));
  }

  void commitConfigMap(String name, String values) {
    repository.put(
        name,
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {values.yaml: '%s'}}"
            .formatted(name, values));
  }

  /** Applies the repository, and waits until all is Ready. */
  void merge() {
    var objects =
        repository.values().stream()
            .sorted(Comparator.comparing(manifest -> manifest.contains("coral-operator.io/")))
            .map(this::apply)
            .toList();
    objects.stream()
        .filter(object -> object.toString().startsWith("Coral"))
        .forEach(this::awaitReady);
  }

  /** A cluster with no cloud, and its Secrets. Gives its spec. */
  String clusterOn(String name, ClusterHost host) {
    secret(name + "-kubeconfig", Map.of("value", host.adminKubeconfig()));
    return "kubeconfigSecretRef: {name: %s-kubeconfig}".formatted(name);
  }

  /** An EKS cluster in an account of its own. Gives its spec. */
  String eksCluster(AwsAccount aws, ClusterHost host) {
    secret("aws", aws.secretData());
    awaitReady(
        applyCoral(
            "CoralAccount",
            namespace,
            "allowedNamespaces: [%1$s], allowedRoles: ['*'], aws: {credentialsSecretRef: {namespace: %1$s, name: aws}, endpoint: '%2$s'}"
                .formatted(namespace, sandbox.aws().endpoint())));
    return "clusterResourceId: '%s', accountRef: {name: %s}"
        .formatted(aws.addCluster("prod", host).arn(), namespace);
  }

  static String chartAddon(String cluster, Repository charts, String chart) {
    return "clusterRef: {name: %s}, helm: {}, release: {namespace: default}, chart: {repository: '%s', name: %s, version: 1.0.0}"
        .formatted(cluster, charts.ociUrl(), chart);
  }

  /** It makes a ConfigMap of each key under maps. The text is a label, since a plan hides data. */
  static Repository mapsChart() {
    return sandbox
        .registry()
        .newRepository()
        .add(
            sandbox
                .registry()
                .pack(
                    "maps",
                    "1.0.0",
                    Map.of(
                        "templates/maps.yaml",
                        """
      {{- range $name, $text := .Values.maps }}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ $name }}, labels: {text: {{ tpl $text $ | quote }} } } }
      {{- end }}
      """)));
  }

  @CanIgnoreReturnValue
  static String kubectl(ClusterHost host, String... arguments) {
    return sandbox
        .workspace()
        .run(
            sandbox.workspace().write(UUID.randomUUID() + "/kubeconfig", host.adminKubeconfig()),
            Stream.concat(Stream.of("kubectl"), Stream.of(arguments)).toList());
  }
}
