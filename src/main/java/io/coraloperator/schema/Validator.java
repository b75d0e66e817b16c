package io.coraloperator.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Judges a manifest of any kind as the API server would judge one of the operator's. */
public final class Validator {
  private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;
  private static final int MOST_TYPOS = 3;

  private Validator() {}

  /**
   * Whether it is one of the operator's kinds, or was meant to be. It loads no schema for those
   * that are.
   */
  public static boolean concerns(JsonNode manifest) {
    String group = StringUtils.substringBefore(manifest.path("apiVersion").asText(), '/').strip();
    String kind = manifest.path("kind").asText();
    return group.contains(Api.OPERATOR)
        || Text.resembles(group, Api.GROUP, MOST_TYPOS)
        || (kind.startsWith("Coral") && KindSchema.of(kind).isPresent());
  }

  /** {@code before} is the stored object, for the rules on what may change. */
  public static List<Violation> check(ObjectNode manifest, Optional<ObjectNode> before) {
    if (!manifest.path("apiVersion").asText().equals(API_VERSION)) {
      return List.of(new Violation("apiVersion", "must be " + API_VERSION));
    }
    return KindSchema.of(manifest.path("kind").asText())
        .map(schema -> schema.check(manifest, before))
        .orElse(List.of(new Violation("kind", "there is no such kind in " + API_VERSION)));
  }
}
