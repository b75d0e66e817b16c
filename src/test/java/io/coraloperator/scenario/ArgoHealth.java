package io.coraloperator.scenario;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.process.Workspace;
import java.util.List;

/** The health checks in a real Lua interpreter, read from an argocd-cm that kubectl has patched. */
final class ArgoHealth {
  record Health(String status, String message) {}

  private final Workspace workspace;
  private final JsonNode checks;

  ArgoHealth(Sandbox sandbox, String namespace) {
    workspace = sandbox.workspace();
    var settings =
        sandbox
            .management()
            .apply(namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}");
    sandbox
        .management()
        .kubectl(
            "-n",
            namespace,
            "patch",
            "configmap",
            "argocd-cm",
            "--patch-file",
            "deploy/argocd/argocd-cm.yaml");
    checks = settings.getFirst().at("/data");
  }

  String check(String kind) {
    return checks.required("resource.customizations.health.coral-operator.io_" + kind).asText();
  }

  Health of(JsonNode object) {
    return of(List.of(object)).getFirst();
  }

  /** The objects are of one kind. */
  List<Health> of(List<JsonNode> objects) {
    var check = workspace.write("check.lua", check(objects.getFirst().path("kind").asText()));
    var data = workspace.write("objects.lua", "return " + lua(Json.tree(objects)));
    return workspace
        .run("lua", "src/test/resources/argocd/health.lua", check.toString(), data.toString())
        .lines()
        .map(line -> line.split("\t", 2))
        .map(parts -> new Health(parts[0], parts[1]))
        .toList();
  }

  private static String lua(JsonNode node) {
    return switch (node.getNodeType()) {
      case OBJECT ->
          node.propertyStream()
              .map(field -> "[ [==[%s]==] ]=%s".formatted(field.getKey(), lua(field.getValue())))
              .collect(joining(",", "{", "}"));
      case ARRAY -> node.valueStream().map(ArgoHealth::lua).collect(joining(",", "{", "}"));
      case STRING -> "[==[" + node.asText() + "]==]";
      case NULL -> "nil";
      default -> node.asText();
    };
  }
}
