package io.coraloperator.sandbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** One version of the operator, as a folder in which it has been built. */
public record Project(Path root) {
  public static final Project CURRENT = new Project(Path.of("").toAbsolutePath());

  /** A commit of the project's history, which is built at its first use on a machine. */
  public static Project released(String commit) {
    try {
      var build =
          new ProcessBuilder("hack/build-release", commit).redirectErrorStream(true).start();
      var output = build.inputReader().readAllLines();
      if (build.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join("\n", output));
      }
      return new Project(Path.of(output.getLast()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path samples() {
    return root.resolve("samples");
  }

  Path jar() {
    return root.resolve("target/quarkus-app/quarkus-run.jar");
  }

  Path chart() {
    return root.resolve("helm");
  }
}
