package io.coraloperator.cli.input;

import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.Terminal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Where the manifests of a commit are, and those from before it. */
public final class InputOptions {
  @Option(
      names = {"-f", "--filename"},
      paramLabel = "PATH",
      description = "A file, a folder with all below it, or - for standard input. May be repeated.")
  private List<Path> files = List.of();

  @Parameters(paramLabel = "PATH", description = "The same as -f.")
  private List<Path> arguments = List.of();

  @Option(
      names = {"-k", "--kustomize"},
      paramLabel = "DIR",
      description = "A folder with a kustomization.")
  private @Nullable Path kustomization;

  @Option(
      names = "--base",
      paramLabel = "PATH",
      description =
          "The same manifests before the change: a file or folder, or with -k a kustomization. May be repeated.")
  private List<Path> base = List.of();

  /** kubectl needs it to look below a folder. */
  @Option(
      names = {"-R", "--recursive"},
      hidden = true)
  boolean recursive;

  /** With no path it reads standard input, unless that would wait for a person. */
  public Input read(Terminal terminal) {
    List<Path> paths = Stream.concat(files.stream(), arguments.stream()).toList();
    if (kustomization != null) {
      if (!paths.isEmpty()) {
        throw new CommandFailure("Give -f or -k, not both.");
      }
      return Kustomize.build(kustomization);
    }
    if (paths.isEmpty() && Boolean.getBoolean("coral.terminal.in")) {
      throw new CommandFailure("Name the manifests with -f or -k.");
    }
    return read(paths.isEmpty() ? List.of(Path.of(ManifestFiles.STANDARD_INPUT)) : paths, terminal);
  }

  public Optional<Input> readBase(Terminal terminal) {
    return Optional.of(base).filter(paths -> !paths.isEmpty()).map(paths -> read(paths, terminal));
  }

  private Input read(List<Path> paths, Terminal terminal) {
    return Input.join(
        paths.stream()
            .map(
                path -> {
                  terminal.progress("Reading " + path);
                  if (path.toString().equals(ManifestFiles.STANDARD_INPUT)) {
                    return ManifestFiles.stream(terminal.in(), "(standard input)", false);
                  }
                  return kustomization != null && Files.isDirectory(path)
                      ? Kustomize.build(path)
                      : ManifestFiles.path(path);
                })
            .toList());
  }
}
