package io.coraloperator.sandbox.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A long-running child process with a clean environment. It cannot outlive this JVM. */
public final class Child implements AutoCloseable {
  /** Has a Go server spend memory to save the cores that it shares with the product. */
  public static final Map<String, String> THRIFTY_GO =
      Map.of("GOGC", "400", "GOMAXPROCS", "1", "GODEBUG", "madvdontneed=0");

  /** Our end of the child's stdin closes however the JVM ends, which wakes the subshell. */
  private static final String WATCHDOG =
      "exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec \"$@\" </dev/null 3<&-";

  private static final Duration START_LIMIT = Duration.ofSeconds(90);

  private final Process process;
  private final Path log;

  /** Starts the command, appending its output to the log. */
  public Child(List<String> command, Map<String, String> environment, Path log) {
    this.log = log;
    var line = new ArrayList<>(List.of("sh", "-c", WATCHDOG, "sh"));
    line.addAll(command);
    var builder =
        new ProcessBuilder(line)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().putAll(environment);
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A port below the ephemeral range, so that no outgoing connection takes it before the child. */
  public static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(12_000, 32_000);
      try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return port;
      } catch (IOException taken) {
        // Try another.
      }
    }
  }

  /** Polls until the probe holds; an exception from it counts as "not yet". */
  public void awaitStarted(Callable<Boolean> probe) {
    try {
      Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInterval(Duration.ofMillis(25))
          .atMost(START_LIMIT)
          .ignoreExceptions()
          .until(() -> !process.isAlive() || probe.call());
    } catch (ConditionTimeoutException e) {
      throw new IllegalStateException("Not started in time. " + tail(log, 30), e);
    }
    if (!process.isAlive()) {
      throw new IllegalStateException("Exited with " + process.exitValue() + ". " + tail(log, 30));
    }
  }

  public static String read(Path log) {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String tail(Path log, int count) {
    var lines = read(log).lines().toList();
    return lines.stream()
        .skip(Math.max(0, lines.size() - count))
        .collect(Collectors.joining("\n", "The end of " + log + ":\n", "\n"));
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** Sends SIGTERM and waits for the exit. */
  public void stop() {
    handle().destroy();
    process.onExit().join();
  }

  /** Sends SIGKILL to the process and to what it has started, as when a container dies. */
  @Override
  public void close() {
    var descendants = process.descendants().toList();
    handle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }
}
