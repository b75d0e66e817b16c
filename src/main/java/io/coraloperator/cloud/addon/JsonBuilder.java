package io.coraloperator.cloud.addon;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds Helm values or an object, one dotted path at a time. */
public final class JsonBuilder {
  private final ObjectNode root = Yaml.JSON.createObjectNode();

  public static JsonBuilder object(ObjectId id) {
    return new JsonBuilder()
        .set("apiVersion", id.apiVersion())
        .set("kind", id.kind())
        .set("metadata.name", id.name())
        .set("metadata.namespace", id.namespace().isEmpty() ? null : id.namespace());
  }

  /**
   * A block of configuration as an editor on any system may have saved it, with plain line ends.
   */
  public static @Nullable String lines(@Nullable String text) {
    return text == null || text.isBlank()
        ? null
        : text.replace("\uFEFF", "").stripTrailing().lines().collect(joining("\n", "", "\n"));
  }

  /** Each tag as key=value, or as its key alone where the value is empty, in a fixed order. */
  public static List<String> tagFilters(@Nullable Map<String, String> tags) {
    return tags == null
        ? List.of()
        : tags.entrySet().stream()
            .map(
                tag ->
                    tag.getValue().isEmpty() ? tag.getKey() : tag.getKey() + "=" + tag.getValue())
            .sorted()
            // The charts run these as templates.
            .map(filter -> filter.replace("{{", "{{`{{`}}"))
            .toList();
  }

  /** Null leaves the path unset. A mapping joins the one that is there. */
  @CanIgnoreReturnValue
  public JsonBuilder set(String path, @Nullable Object value) {
    if (value != null) {
      List<String> keys = List.of(path.split("\\.", -1));
      ObjectNode parent = root;
      for (String key : keys.subList(0, keys.size() - 1)) {
        parent = parent.withObjectProperty(key);
      }
      // A map's own order can differ between two runs of the operator.
      JsonNode node =
          Yaml.JSON.valueToTree(value instanceof Map<?, ?> map ? new TreeMap<>(map) : value);
      if (node instanceof ObjectNode mapping) {
        parent.withObjectProperty(keys.getLast()).setAll(mapping);
      } else {
        parent.set(keys.getLast(), node);
      }
    }
    return this;
  }

  public ObjectNode node() {
    return root;
  }
}
