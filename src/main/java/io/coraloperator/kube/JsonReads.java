package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a target's API by path, as plain JSON. A path that it does not serve has nothing. */
public record JsonReads(Target target) {
  private static final int PAGE_SIZE = 200;

  /** An answer that cannot be read must not pass for an empty list. */
  public Optional<JsonNode> get(String path) {
    return target
        .find(api -> api.raw(path))
        .map(
            body -> {
              try {
                if (Yaml.JSON.readTree(body) instanceof ObjectNode object) {
                  return object;
                }
              } catch (JsonProcessingException reportedBelow) {
                // A proxy's page says nothing of use.
              }
              throw new Problem(
                  Reason.CLUSTER_UNREACHABLE,
                  "The answer to GET %s is not Kubernetes JSON. Check any proxy in front of the API server."
                      .formatted(path.replaceFirst("[?].*", "")));
            });
  }

  /** Reads page by page and holds only what is kept, since a cluster can be large. */
  public List<JsonNode> list(String path, String labelSelector, Predicate<JsonNode> keep) {
    List<JsonNode> kept = new ArrayList<>();
    String query =
        "?limit=" + PAGE_SIZE + "&labelSelector=" + URLEncoder.encode(labelSelector, UTF_8);
    String next = "";
    do {
      JsonNode page =
          get(path + query + "&continue=" + URLEncoder.encode(next, UTF_8))
              .orElse(MissingNode.getInstance());
      page.path("items").valueStream().filter(keep).forEach(kept::add);
      next = page.at("/metadata/continue").asText();
    } while (!next.isEmpty());
    return kept;
  }
}
