package io.coraloperator.sandbox;

import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.nio.file.Path;
import java.util.List;

/** A script in helm's place, which notes its arguments and then becomes the real helm. */
public final class HelmRecorder {
  private final Path log;
  private final Path program;

  /** The paths are written into the script, because helm gets a clean environment. */
  public HelmRecorder(String name, Workspace workspace) {
    log = workspace.write(name + "-helm.log", "");
    var helm = workspace.run("sh", "-c", "command -v helm").strip();
    program =
        workspace.write(
            name + "/bin/helm",
            "#!/bin/sh\nprintf '%%s\\n' \"$*\" >>'%s'\nexec '%s' \"$@\"\n".formatted(log, helm));
    workspace.run("chmod", "+x", program.toString());
  }

  public Path program() {
    return program;
  }

  public List<String> runs() {
    return Child.read(log).lines().toList();
  }

  /** Ends this process's own helm children. */
  public void killRunning() {
    ProcessHandle.current()
        .children()
        .filter(child -> child.info().command().orElse("").endsWith("/helm"))
        .forEach(ProcessHandle::destroyForcibly);
  }
}
