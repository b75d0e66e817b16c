package io.coraloperator.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.InlineValues;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** Reads what a chart has rendered. */
public final class Manifest {
  private Manifest() {}

  public static List<ObjectNode> objects(String manifest, String source, Helm helm) {
    return Yaml.documents(
            manifest,
            source,
            Reason.HELM_FAILED,
            document -> {
              InlineValues read = helm.readValues(document, source);
              MemoryBudget.reserve(
                  (long) read.nodes() * MemoryBudget.PER_NODE
                      + (long) read.json().length() * MemoryBudget.PER_BYTE,
                  source,
                  Reason.HELM_FAILED);
              return read.parse();
            })
        .stream()
        // Helm applies a list's items, and no object of that kind exists.
        .flatMap(
            document ->
                document.path("kind").asText().endsWith("List") && document.has("items")
                    ? document.path("items").valueStream()
                    : Stream.of(document))
        .filter(object -> object.at("/metadata/name").isTextual())
        .map(ObjectNode.class::cast)
        .toList();
  }

  /** A copy of the object, with what helm adds before it applies one. */
  public static ObjectNode asHelmApplies(ObjectNode rendered, ReleaseName release) {
    ObjectNode object = rendered.deepCopy().without("status");
    ObjectNode metadata =
        object.withObjectProperty("metadata").without(List.of("namespace", "creationTimestamp"));
    metadata.withObjectProperty("labels").put("app.kubernetes.io/managed-by", "Helm");
    metadata
        .withObjectProperty("annotations")
        .put("meta.helm.sh/release-name", release.name())
        .put("meta.helm.sh/release-namespace", release.namespace());
    if (object.path("kind").asText().equals("Secret")) {
      // The API server stores these under data, where a difference then shows.
      object
          .path("stringData")
          .forEachEntry(
              (key, text) ->
                  object
                      .withObjectProperty("data")
                      .put(
                          key,
                          Base64.getEncoder().encodeToString(text.asText("").getBytes(UTF_8))));
      object.remove("stringData");
    }
    return object;
  }
}
