package io.coraloperator.helm;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.yaml.Yaml;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Helm refuses to touch a release whose record holds a kind that the cluster no longer serves. This
 * turns such objects into comments there, or moves them to a version that is served.
 */
record UnservedKinds(Release release) {
  /**
   * Call just before helm works from this revision. Gives what undoes it, for when helm then
   * changes nothing.
   */
  @CanIgnoreReturnValue
  Optional<Runnable> passOver(Revision revision) {
    if (revision.objects().stream().allMatch(this::isServed)
        && revision.hooks().stream().allMatch(hook -> isServed(hook.manifest()))) {
      return Optional.empty();
    }

    ObjectNode before = Yaml.JSON.createObjectNode();
    release
        .history()
        .rewrite(
            revision,
            revision.status(),
            record -> {
              Stream.of("manifest", "hooks")
                  .filter(record::has)
                  .forEach(field -> before.set(field, record.get(field).deepCopy()));
              record.put(
                  "manifest",
                  Yaml.split(record.path("manifest").asText()).stream()
                      .map(this::served)
                      .collect(joining("---")));
              if (record.get("hooks") instanceof ArrayNode hooks) {
                hooks.removeIf(hook -> !isServed(hook.path("manifest").asText()));
              }
            });
    return Optional.of(
        () ->
            release
                .history()
                .rewrite(revision, revision.status(), record -> record.setAll(before)));
  }

  private String served(String document) {
    if (isServed(document)) {
      return document;
    }
    String asItWas = document.lines().map("# "::concat).collect(joining("\n", "\n", "\n"));
    return asItWas
        + release.objectsIn(document).stream()
            .flatMap(object -> inServedVersion(object).stream())
            .map(Yaml::write)
            .collect(joining("---\n"));
  }

  private Optional<ObjectNode> inServedVersion(ObjectNode object) {
    ObjectId id = ObjectId.of(object, "");
    return isServed(object)
        ? Optional.of(object)
        : release
            .live()
            .api()
            .discover(id.group(), id.kind())
            .map(kind -> object.put("apiVersion", kind.apiVersion()));
  }

  private boolean isServed(@Nullable String manifest) {
    return manifest == null || release.objectsIn(manifest).stream().allMatch(this::isServed);
  }

  private boolean isServed(ObjectNode object) {
    return release.live().serves(ObjectId.of(object, ""));
  }
}
