package io.coraloperator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.ApiServer;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.NamespaceReaper;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** The management cluster, with all that the operator's chart renders applied. No pod runs here. */
public final class Management implements AutoCloseable {
  public static final String OPERATOR_NAMESPACE = "coral-system";

  private final ApiServer server;
  private final NamespaceReaper namespaces;
  private List<KubeObject> installed = List.of();
  private Project project;
  private JsonNode operatorPod;

  Management(ApiServer server, Project first) {
    this.server = server;
    createNamespace(OPERATOR_NAMESPACE);
    install(first);
    server.markBaseline();
    namespaces = new NamespaceReaper(server);
  }

  /** Applies a version's chart and drops what only the last had. New operators are of it. */
  public void install(Project version) {
    project = version;
    var rendered =
        server.run(
            "helm",
            "template",
            "coral-operator",
            version.chart().toString(),
            "--namespace",
            OPERATOR_NAMESPACE);
    var applied = server.apply(OPERATOR_NAMESPACE, rendered);
    var names = applied.stream().map(KubeObject::toString).toList();
    installed.stream().filter(old -> !names.contains(old.toString())).forEach(KubeObject::delete);
    installed = applied;
    var objects = applied.stream().map(KubeObject::get).toList();
    operatorPod =
        objects.stream()
            .filter(object -> object.path("kind").asText().equals("Deployment"))
            .findFirst()
            .orElseThrow()
            .at("/spec/template/spec");
    long definitions =
        objects.stream()
            .filter(object -> object.path("kind").asText().equals("CustomResourceDefinition"))
            .count();
    Awaitility.await("the CRDs to be served")
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(1))
        .until(() -> servedKinds() == definitions);
  }

  /** The version that is installed. */
  Project project() {
    return project;
  }

  private long servedKinds() {
    var group = client().getApiResources("coral-operator.io/v1alpha1");
    return group == null
        ? 0
        : group.getResources().stream().filter(it -> !it.getName().contains("/")).count();
  }

  public ApiServer server() {
    return server;
  }

  /** An administrator's client. It is shared, so do not close it. */
  public KubernetesClient client() {
    return server.client();
  }

  public String kubectl(String... arguments) {
    return server.run("kubectl", arguments);
  }

  public List<KubeObject> apply(String namespace, String yaml) {
    return server.apply(namespace, yaml);
  }

  public KubeObject createNamespace(String name) {
    return apply("", "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(name))
        .getFirst();
  }

  /** Creates the Secret, or replaces its keys. */
  public KubeObject secret(String namespace, String name, Map<String, String> data) {
    var secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("metadata").put("name", name);
    var encoded = secret.putObject("data");
    data.forEach((key, value) -> encoded.put(key, value.getBytes(UTF_8)));
    return apply(namespace, secret.toString()).getFirst();
  }

  /** A kubeconfig for the chart's service account, and so with exactly the chart's RBAC. */
  String operatorKubeconfig() {
    var account = operatorPod.path("serviceAccountName").asText();
    var token = kubectl("create", "token", account, "-n", OPERATOR_NAMESPACE, "--duration=720h");
    return server.kubeconfig(token.strip());
  }

  /** The JVM flags that the chart ships. */
  String operatorJvmFlags() {
    return operatorPod
        .at("/containers/0/env")
        .valueStream()
        .filter(variable -> variable.path("name").asText().equals("JAVA_TOOL_OPTIONS"))
        .findFirst()
        .orElseThrow()
        .path("value")
        .asText();
  }

  @Override
  public void close() {
    namespaces.close();
    server.close();
  }
}
