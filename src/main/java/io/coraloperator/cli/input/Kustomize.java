package io.coraloperator.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coraloperator.cli.terminal.CommandFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Has the real program build a Kustomize tree. Neither runs plugins unless it is told to. */
final class Kustomize {
  private static final List<List<String>> PROGRAMS =
      List.of(List.of("kubectl", "kustomize"), List.of("kustomize", "build"));

  private Kustomize() {}

  static Input build(Path folder) {
    for (List<String> program : PROGRAMS) {
      try {
        return read(
            new ProcessBuilder(
                    Stream.concat(program.stream(), Stream.of(folder.toAbsolutePath().toString()))
                        .toList())
                .start(),
            folder.toString());
      } catch (IOException notOnPath) {
        // The next one may be.
      }
    }
    throw new CommandFailure(
        "-k needs kubectl or kustomize on PATH. Install one, or pipe the built manifests to -f -.");
  }

  private static Input read(Process process, String name) {
    var said =
        CompletableFuture.supplyAsync(
            () -> process.errorReader(UTF_8).lines().collect(joining(" ")),
            Thread::startVirtualThread);
    Input built = ManifestFiles.stream(process.getInputStream(), name, false);
    return process.onExit().join().exitValue() == 0
        ? built
        : Input.unreadable(name, "Kustomize cannot build it: " + said.join());
  }
}
