package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cli.input.Document;
import io.coraloperator.cli.input.ManifestFiles;
import io.coraloperator.cli.terminal.CommandFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The output folder, and the resources that it had before this run. They are known by what they
 * stand for, whatever their files and names.
 */
final class Tree {
  final Path root;
  private final String namespace;
  private final Map<String, Document> byIdentity = new TreeMap<>();

  Tree(Path root, String namespace) {
    this.root = root;
    this.namespace = namespace;
    if (Files.isDirectory(root)) {
      ManifestFiles.path(root)
          .only(Document::isCoral)
          .documents()
          .forEach(document -> byIdentity.putIfAbsent(identity(document.json()), document));
    } else if (Files.exists(root)) {
      throw new CommandFailure("--out must name a folder, and %s is a file.".formatted(root));
    }
  }

  String namespace() {
    return namespace;
  }

  Optional<Document> find(JsonNode manifest) {
    return Optional.ofNullable(byIdentity.get(identity(manifest)));
  }

  Optional<String> nameOf(ClusterId id) {
    return Optional.ofNullable(byIdentity.get(id.key())).map(Document::name);
  }

  /** By name. */
  Map<String, ClusterId> clustersOf(String account) {
    Map<String, ClusterId> clusters = new TreeMap<>();
    byIdentity.values().stream()
        .filter(
            document ->
                document.json().at("/spec/accountRef/name").asText("default").equals(account))
        .forEach(
            document -> idOf(document.json()).ifPresent(id -> clusters.put(document.name(), id)));
    return clusters;
  }

  /** The pools and add-ons of a cluster, of the sorts that discover finds. */
  List<Document> partsOf(String cluster) {
    return byIdentity.values().stream()
        .filter(
            document ->
                document.json().at("/spec/clusterRef/name").asText().equals(cluster)
                    && !subject(document.json().path("spec")).isEmpty())
        .toList();
  }

  static String identity(JsonNode manifest) {
    String subject = subject(manifest.path("spec"));
    return idOf(manifest)
        .map(ClusterId::key)
        .orElse(
            String.join(
                " ",
                manifest.path("kind").asText(),
                manifest.at("/spec/clusterRef/name").asText(),
                subject.isEmpty() ? manifest.at("/metadata/name").asText() : subject));
  }

  /** The pool, managed add-on or release that a spec names, if it does. */
  private static String subject(JsonNode spec) {
    return spec.has("helm")
        ? spec.at("/release/namespace").asText("kube-system")
            + "/"
            + spec.at("/release/name").asText(spec.at("/chart/name").asText())
        : spec.path("name").asText(spec.at("/managed/name").asText());
  }

  private static Optional<ClusterId> idOf(JsonNode manifest) {
    try {
      return Optional.ofNullable(manifest.at("/spec/clusterResourceId").textValue())
          .map(ClusterId::parse);
    } catch (IllegalArgumentException leftToValidate) {
      return Optional.empty();
    }
  }
}
