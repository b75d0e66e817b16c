package io.coraloperator.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What the API server asks of any object's metadata, which no CRD spells out. */
final class MetadataRules {
  private static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
  private static final Pattern NAMESPACE = Pattern.compile(LABEL);
  private static final Pattern SUBDOMAIN = Pattern.compile(LABEL + "([.]" + LABEL + ")*");
  private static final Pattern WORD =
      Pattern.compile("[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?");
  private static final int MOST_ANNOTATION_BYTES = 256 << 10;
  private static final Set<String> FIELDS =
      Set.of(
          "name",
          "generateName",
          "namespace",
          "labels",
          "annotations",
          "finalizers",
          "ownerReferences",
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "managedFields",
          "selfLink");

  private final List<Violation> found = new ArrayList<>();

  private MetadataRules() {}

  static List<Violation> check(JsonNode metadata, boolean namespaced) {
    var rules = new MetadataRules();
    metadata.forEachEntry((key, _) -> rules.require(FIELDS.contains(key), key, "unknown field"));
    rules.names(metadata, namespaced);
    rules.texts(
        metadata,
        "labels",
        (key, value) -> {
          rules.require(
              isKey(key),
              "labels." + key,
              "is not a label's key, such as team or example.com/team");
          rules.require(
              value.isEmpty() || WORD.matches(value),
              "labels." + key,
              "must be at most 63 letters, digits, -, _ and ., with a letter or digit at each end");
        });
    rules.texts(
        metadata,
        "annotations",
        (key, _) ->
            rules.require(
                isKey(key.toLowerCase(Locale.ROOT)),
                "annotations." + key,
                "is not an annotation's key, such as owner or example.com/owner"));
    rules.require(
        metadata
                .path("annotations")
                .propertyStream()
                .mapToLong(
                    entry -> (entry.getKey() + entry.getValue().asText()).getBytes(UTF_8).length)
                .sum()
            <= MOST_ANNOTATION_BYTES,
        "annotations",
        "may have at most 256 KiB");
    Stream.of("finalizers", "ownerReferences")
        .forEach(
            list ->
                rules.require(
                    !metadata.hasNonNull(list) || metadata.get(list).isArray(),
                    list,
                    "must be a list"));
    return rules.found;
  }

  private void names(JsonNode metadata, boolean namespaced) {
    JsonNode name = metadata.path("name");
    require(
        name.isTextual() && isSubdomain(name.asText()),
        "name",
        metadata.hasNonNull("name")
            ? "must be text of at most 253 lowercase letters, digits, - and ., with a letter or digit at each end"
            : "is required");
    String namespace = metadata.path("namespace").asText("");
    require(
        !namespaced
            || namespace.isEmpty()
            || (metadata.path("namespace").isTextual()
                && namespace.length() <= 63
                && NAMESPACE.matches(namespace)),
        "namespace",
        "must be text of at most 63 lowercase letters, digits and -, with a letter or digit at each end");
  }

  private void texts(JsonNode metadata, String field, BiConsumer<String, String> check) {
    require(
        !metadata.hasNonNull(field) || metadata.get(field).isObject(), field, "must be a mapping");
    metadata
        .path(field)
        .forEachEntry(
            (key, value) -> {
              require(
                  value.isTextual() || value.isNull(),
                  field + "." + key,
                  "must be text; put it in quotes");
              check.accept(key, value.asText(""));
            });
  }

  private static boolean isKey(String key) {
    int slash = key.indexOf('/');
    return WORD.matches(key.substring(slash + 1))
        && (slash < 0 || isSubdomain(key.substring(0, slash)));
  }

  private static boolean isSubdomain(String name) {
    return name.length() <= 253 && SUBDOMAIN.matches(name);
  }

  private void require(boolean holds, String field, String message) {
    if (!holds) {
      found.add(new Violation("metadata." + field, message));
    }
  }
}
