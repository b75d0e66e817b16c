package io.coraloperator.helm.program;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * This process's private folder for helm's files, which hold credentials. The process keeps a lock
 * on it, so the next to start can tell a dead operator's folder from a live one's, and clears it.
 */
@Startup
@Singleton
final class Scratch {
  private static final String PREFIX = "coral-operator-helm-";
  private static final String LOCK = "lock";

  /** A folder for one run's credentials and values, which never go on a command line. */
  record Workspace(Path dir) implements AutoCloseable {
    String write(String name, String content) {
      try {
        return Files.writeString(dir.resolve(name), content).toString();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** What helm has printed. */
    Path output() {
      return dir.resolve("output");
    }

    @Override
    public void close() {
      FileUtils.deleteQuietly(dir.toFile());
    }
  }

  private final Path root;
  private final FileChannel lock;

  Scratch(@ConfigProperty(name = "java.io.tmpdir") String temporary) {
    try {
      Path parent = Path.of(temporary).toRealPath();
      try (var folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
        folders.forEach(Scratch::clearIfAbandoned);
      }
      // It takes the name that others look for only once it is locked.
      Path fresh = Files.createTempDirectory(parent, "." + PREFIX);
      lock = FileChannel.open(fresh.resolve(LOCK), CREATE_NEW, WRITE);
      var _ = lock.lock();
      root = Files.move(fresh, parent.resolve(fresh.getFileName().toString().substring(1)));
    } catch (IOException e) {
      throw new UncheckedIOException("The operator needs to write to " + temporary, e);
    }
  }

  Workspace workspace() {
    try {
      return new Workspace(Files.createTempDirectory(root, "run-"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @PreDestroy
  void close() throws IOException {
    clear(root);
    lock.close();
  }

  private static void clearIfAbandoned(Path folder) {
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      return;
    }
    try (var other = FileChannel.open(folder.resolve(LOCK), WRITE)) {
      if (other.tryLock() != null) {
        clear(folder);
      }
    } catch (IOException notOurs) {
      // It is another user's, or another operator has just cleared it.
    }
  }

  /** The lock goes last, so that a crash half way leaves a folder that the next start clears. */
  private static void clear(Path folder) throws IOException {
    ProcessHandle.allProcesses()
        .filter(process -> isHelmIn(folder, process))
        .forEach(ProcessHandle::destroyForcibly);
    try (var runs = Files.newDirectoryStream(folder, Files::isDirectory)) {
      runs.forEach(run -> new Workspace(run).close());
    }
    FileUtils.deleteQuietly(folder.toFile());
  }

  /** Outside a container, helm outlives a killed operator, and would go on changing a release. */
  private static boolean isHelmIn(Path folder, ProcessHandle process) {
    Path facts = Path.of("/proc", Long.toString(process.pid()));
    try {
      return Files.readSymbolicLink(facts.resolve("cwd")).startsWith(folder)
          && Files.readString(facts.resolve("comm")).strip().equals("helm");
    } catch (IOException endedOrAnotherUsers) {
      return false;
    }
  }
}
