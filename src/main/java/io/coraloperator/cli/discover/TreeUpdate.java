package io.coraloperator.cli.discover;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.cli.input.Document;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.Words;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.kube.diff.Differences;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.KubectlYaml;
import io.coraloperator.yaml.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes what the tree lacks, and notes how the rest compares. It replaces no file. */
final class TreeUpdate {
  static final String SECRETS = "secrets";
  private static final String GITIGNORE = ".gitignore";
  private static final String KUSTOMIZATION = "kustomization.yaml";
  private static final List<String> USERS_CHOICE =
      List.of("mode", "deletionPolicy", "adopt", "allowedNamespaces");

  private final Tree tree;
  private final Path folder;
  private final boolean firstRun;
  private final List<String> created = new ArrayList<>();
  private final List<String> differing = new ArrayList<>();
  private final List<String> gone = new ArrayList<>();
  private final List<String> unlisted = new ArrayList<>();
  private int secrets;

  TreeUpdate(Tree tree, String account) {
    this.tree = tree;
    folder = tree.root.resolve(account);
    firstRun = !Files.exists(folder);
  }

  void add(ObjectNode account, List<Drafts> clusters, Gaps gaps) {
    try {
      if (clusters.stream()
          .flatMap(cluster -> cluster.list().stream())
          .anyMatch(draft -> draft.secret().isPresent())) {
        requireSecretsIgnored();
      }
      List<String> entries =
          new ArrayList<>(
              write(folder, List.of(new Drafts.Draft("account.yaml", account, Optional.empty()))));
      for (Drafts cluster : clusters) {
        Path own = folder.resolve(cluster.cluster);
        if (list(own, write(own, cluster.list()))) {
          entries.add(cluster.cluster);
        }
        if (!gaps.concern(cluster.cluster)) {
          noteGoneParts(cluster);
        }
      }
      if (list(folder, entries)) {
        listAccount();
      }
    } catch (IOException e) {
      throw new CommandFailure("Could not write to %s: %s".formatted(tree.root, e));
    }
  }

  void noteGone(String cluster) {
    gone.add("CoralCluster " + cluster);
  }

  DiscoveryReport report(List<String> searched, List<Drafts> clusters, List<String> gaps) {
    List<ObjectNode> found =
        clusters.stream()
            .flatMap(cluster -> cluster.list().stream())
            .map(Drafts.Draft::manifest)
            .toList();
    Map<String, Long> kinds =
        found.stream()
            .collect(
                Collectors.groupingBy(
                    manifest -> manifest.path("kind").asText(), Collectors.counting()));
    return new DiscoveryReport(
        tree.root.toString(),
        tree.namespace(),
        searched,
        clusters.size(),
        found.stream().filter(manifest -> manifest.path("spec").has("agent")).count(),
        kinds.getOrDefault("CoralAddon", 0L),
        kinds.getOrDefault("CoralNodePool", 0L),
        firstRun,
        created,
        secrets,
        differing,
        gone,
        unlisted,
        gaps);
  }

  /** Gives the names of the files that it has made. */
  private List<String> write(Path into, List<Drafts.Draft> drafts) throws IOException {
    List<String> files = new ArrayList<>();
    for (Drafts.Draft draft : drafts) {
      Optional<Document> known = tree.find(draft.manifest());
      Path file = into.resolve(draft.file());
      if (known.isPresent()) {
        compare(known.get(), draft.manifest());
      } else if (create(file, KubectlYaml.write(draft.manifest()))) {
        files.add(draft.file());
        created.add(file.toString());
      } else {
        differing.add(file + ": it holds another resource");
      }
      if (draft.secret().isPresent()
          && known
              .map(
                  document ->
                      document
                          .json()
                          .findValues("valuesFrom")
                          .equals(draft.manifest().findValues("valuesFrom")))
              .orElse(true)) {
        writeSecret(draft.secret().get());
      }
    }
    return files;
  }

  private void compare(Document known, ObjectNode found) {
    ObjectNode spec = found.withObjectProperty("spec").deepCopy().without(USERS_CHOICE);
    List<String> fields =
        Differences.inDeclaredFields(
                known.json().path("spec"),
                KubectlYaml.documents(KubectlYaml.write(spec), "").getFirst())
            .stream()
            .map(field -> "spec." + field.path())
            .toList();
    if (!fields.isEmpty()) {
      differing.add(known.file() + ": " + Words.some(fields, 5));
    }
  }

  private void noteGoneParts(Drafts cluster) {
    Set<String> found =
        cluster.list().stream()
            .map(draft -> Tree.identity(draft.manifest()))
            .collect(Collectors.toSet());
    tree.partsOf(cluster.cluster).stream()
        .filter(part -> !found.contains(Tree.identity(part.json())))
        .forEach(part -> gone.add(part.kind() + " " + part.name()));
  }

  /** A folder of that name may be the user's own, with rules of its own. */
  private void requireSecretsIgnored() throws IOException {
    Path file = tree.root.resolve(SECRETS).resolve(GITIGNORE);
    if (!Files.exists(file)) {
      return;
    }
    List<String> rules =
        Text.of(Files.readAllBytes(file)).lines().map(String::stripTrailing).toList();
    int all = rules.lastIndexOf("*");
    if (all < 0
        || rules.stream()
            .skip(all)
            .anyMatch(rule -> rule.startsWith("!") && !rule.equals("!" + GITIGNORE))) {
      throw new CommandFailure(
          "Nothing was written, since %s may let git take secret values. End it with the line *, or give another --out."
              .formatted(file));
    }
  }

  /** The folder ignores itself before it holds anything, and no file is ever open to others. */
  private void writeSecret(ObjectNode secret) throws IOException {
    Path hidden = tree.root.resolve(SECRETS);
    Files.createDirectories(tree.root);
    Files.createDirectories(
        hidden, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    var _ = create(hidden.resolve(GITIGNORE), "*\n");
    Path file = hidden.resolve(secret.at("/metadata/name").asText() + ".yaml");
    String text = KubectlYaml.write(secret);
    if (!Files.exists(file)) {
      Files.writeString(
          Files.createFile(
              file,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
          text);
      secrets++;
    } else if (!Text.of(Files.readAllBytes(file)).equals(text)) {
      differing.add(file + ": the release's values");
    }
  }

  /** Tells whether it has made a kustomization, which the folder above must then list. */
  private boolean list(Path in, List<String> entries) throws IOException {
    if (entries.isEmpty()) {
      return false;
    }
    boolean made =
        create(
            in.resolve(KUSTOMIZATION),
            KubectlYaml.write(
                new JsonBuilder()
                    .set("apiVersion", "kustomize.config.k8s.io/v1beta1")
                    .set("kind", "Kustomization")
                    .set("resources", entries)
                    .node()));
    if (!made) {
      unlisted.add("%s: %s".formatted(in.resolve(KUSTOMIZATION), String.join(", ", entries)));
    }
    return made;
  }

  /** A further account is added at the end of the top list, if that is still as it was written. */
  private void listAccount() throws IOException {
    Path top = tree.root.resolve(KUSTOMIZATION);
    String name = folder.getFileName().toString();
    String text = Files.exists(top) ? Text.of(Files.readAllBytes(top)) : "";
    String entry = KubectlYaml.write(Yaml.JSON.createArrayNode().add(name));
    if (text.contains("\n" + entry)) {
      // Its folder was deleted to be written anew, and Kustomize refuses an entry twice.
      return;
    }
    if (text.matches("(?s).*\nresources:\n(- [^\n]+\n)+")) {
      Files.writeString(top, entry, StandardOpenOption.APPEND);
    } else {
      var _ = list(tree.root, List.of(name));
    }
  }

  private static boolean create(Path file, String text) throws IOException {
    if (Files.exists(file)) {
      return false;
    }
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
    return true;
  }
}
