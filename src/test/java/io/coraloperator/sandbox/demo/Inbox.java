package io.coraloperator.sandbox.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.function.Failable;

/**
 * A folder for the user's own manifests. The sandbox simulates what each names, and makes a copy to
 * apply.
 */
final class Inbox {
  final Path folder;
  private final Stage stage;
  private final Consumer<String> out;
  private final Map<Path, FileTime> seen = new HashMap<>();

  Inbox(Path folder, Stage stage, Consumer<String> out) {
    this.folder = folder;
    this.stage = stage;
    this.out = out;
  }

  /**
   * Takes up each file that is new or has been saved again. A mistake in one leaves the sandbox
   * running.
   */
  void look() {
    for (var file : Failable.get(() -> Stage.yamlFilesIn(folder))) {
      try {
        var saved = Files.getLastModifiedTime(file);
        if (!saved.equals(seen.put(file, saved))) {
          add(file);
        }
      } catch (IOException | RuntimeException mistake) {
        out.accept("%s was not added: %s".formatted(file.getFileName(), mistake.getMessage()));
      }
    }
  }

  private void add(Path file) throws IOException {
    var before = Set.copyOf(stage.targets().keySet());
    stage.add(List.of(file));
    out.accept(
        "%s is ready:%n  kubectl apply --server-side -f %s"
            .formatted(file.getFileName(), stage.manifests().resolve(file.getFileName())));
    stage
        .targets()
        .forEach(
            (name, target) -> {
              if (!before.contains(name)) {
                out.accept(Playground.lookInside(name, target));
              }
            });
  }
}
