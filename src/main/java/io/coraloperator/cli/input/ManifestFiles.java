package io.coraloperator.cli.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.schema.Validator;
import io.coraloperator.yaml.KubectlYaml;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads files, folders and Kustomize trees. One file that cannot be read hides no other. */
public final class ManifestFiles {
  static final String STANDARD_INPUT = "-";

  private ManifestFiles() {}

  /** A file, or the YAML and JSON files in a folder and below it, but for hidden ones. */
  public static Input path(Path path) {
    if (!Files.isDirectory(path)) {
      return file(path, false);
    }
    try (Stream<Path> entries = Files.list(path)) {
      return Input.join(
          entries
              .sorted()
              .filter(entry -> !entry.getFileName().toString().startsWith("."))
              .flatMap(
                  entry -> {
                    if (Files.isDirectory(entry)) {
                      return Stream.of(entry)
                          .filter(_ -> !Files.isSymbolicLink(entry))
                          .map(ManifestFiles::path);
                    }
                    return Stream.of(entry)
                        .filter(_ -> entry.toString().matches("(?is).*[.](ya?ml|json)"))
                        .map(_ -> file(entry, true));
                  })
              .toList());
    } catch (IOException e) {
      return unreadable(path, e);
    }
  }

  static Input stream(InputStream bytes, String name, boolean mayBeOther) {
    try {
      List<JsonNode> documents =
          KubectlYaml.documents(new UnicodeReader(bytes).readAllAsString(), "The file");
      return Input.join(
          IntStream.range(0, documents.size())
              .mapToObj(
                  index ->
                      manifest(documents.get(index), name, "Document " + (index + 1), mayBeOther))
              .toList());
    } catch (CharacterCodingException e) {
      return Input.unreadable(name, "The file is not text in UTF-8. Save it as that.");
    } catch (IOException e) {
      return unreadable(Path.of(name), e);
    } catch (Problem problem) {
      return Input.unreadable(name, problem.getMessage());
    }
  }

  private static Input file(Path path, boolean mayBeOther) {
    try (InputStream bytes = Files.newInputStream(path)) {
      return stream(bytes, path.toString(), mayBeOther);
    } catch (IOException e) {
      return unreadable(path, e);
    }
  }

  /** {@code mayBeOther} passes over what a folder holds beside manifests, such as Helm values. */
  private static Input manifest(JsonNode node, String file, String place, boolean mayBeOther) {
    if (node.path("kind").asText().endsWith("List") && node.path("items").isArray()) {
      return Input.join(
          IntStream.range(0, node.get("items").size())
              .mapToObj(
                  index ->
                      manifest(
                          node.get("items").get(index),
                          file,
                          place + ", item " + (index + 1) + ",",
                          false))
              .toList());
    }
    if (node instanceof ObjectNode object
        && node.path("apiVersion").isTextual()
        && node.path("kind").isTextual()) {
      return new Input(List.of(new Document(file, object)), List.of());
    }
    if (mayBeOther && !Validator.concerns(node) && !(node.has("metadata") && node.has("spec"))) {
      return Input.join(List.of());
    }
    return Input.unreadable(
        file,
        "%s is no manifest, since it has no %s."
            .formatted(place, node.path("kind").isTextual() ? "apiVersion" : "kind"));
  }

  private static Input unreadable(Path path, IOException cause) {
    return Input.unreadable(
        path.toString(),
        switch (cause) {
          case NoSuchFileException _ -> "There is no such file or folder.";
          case AccessDeniedException _ -> "You may not read it.";
          default -> "It cannot be read: " + cause.getMessage();
        });
  }
}
