package io.coraloperator.sandbox.process;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** The folder of one sandbox, and the command-line tools that run with it as their home. */
public final class Workspace {
  private final Path root;
  private final Path caFile;

  /** Makes a new folder under target/sandbox. Tools trust the given authority. */
  public Workspace(String caPem) {
    try {
      var parent = Files.createDirectories(Path.of("target", "sandbox").toAbsolutePath());
      root = Files.createTempDirectory(parent, "run-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    caFile = write("ca.pem", caPem);
  }

  public Path caFile() {
    return caFile;
  }

  public Path path(String name) {
    return root.resolve(name);
  }

  public Path folder(String name) {
    try {
      return Files.createDirectories(path(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path write(String name, String content) {
    try {
      Files.createDirectories(path(name).getParent());
      return Files.writeString(path(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void remove(String name) {
    try (var paths = Files.walk(path(name))) {
      for (var path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Skips the test unless the program is on PATH. */
  public void assumeInstalled(String program) {
    assumeFalse(
        run("sh", "-c", "command -v %s || true".formatted(program)).isBlank(),
        program + " is not on PATH");
  }

  /** Runs a tool that needs no cluster. */
  public String run(String... command) {
    return run(path("no-kubeconfig"), List.of(command));
  }

  /** Runs a tool to its end and returns its output. A failure throws, with what the tool said. */
  public String run(Path kubeconfig, List<String> command) {
    try {
      var errors = Files.createTempFile(root, "stderr-", ".txt");
      var builder = new ProcessBuilder(command).redirectError(errors.toFile());
      var environment = builder.environment();
      environment.keySet().retainAll(List.of("PATH"));
      environment.put("HOME", folder("home").toString());
      environment.put("KUBECONFIG", kubeconfig.toString());
      environment.put("SSL_CERT_FILE", caFile.toString());
      var process = builder.start();
      process.getOutputStream().close();
      var output = process.inputReader().readAllAsString();
      int exit = process.onExit().join().exitValue();
      var said = Files.readString(errors);
      Files.delete(errors);
      if (exit != 0) {
        throw new IllegalStateException(String.join(" ", command) + " failed:\n" + said + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
