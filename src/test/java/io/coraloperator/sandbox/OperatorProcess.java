package io.coraloperator.sandbox;

import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.File;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** The packaged operator as a child process, with the chart's RBAC and JVM flags. */
public final class OperatorProcess implements OperatorUnderTest, AutoCloseable {

  private final Map<String, String> environment = new HashMap<>();
  private final List<String> command;
  private final Path log;
  private final HelmRecorder helm;
  private final Client http = new Client();
  private volatile Child child;
  private volatile int port;

  OperatorProcess(
      String name, Workspace workspace, Management management, Map<String, String> extra) {
    var jar = management.project().jar();
    if (!Files.exists(jar)) {
      throw new IllegalStateException(jar + " is missing. Run make build.");
    }
    log = workspace.write(name + ".log", "");
    helm = new HelmRecorder(name, workspace);
    var home = workspace.folder(name + "/home");
    var kubeconfig = workspace.write(name + "/kubeconfig", management.operatorKubeconfig());
    environment.put("KUBECONFIG", kubeconfig.toString());
    environment.put(
        "PATH", helm.program().getParent() + File.pathSeparator + System.getenv("PATH"));
    environment.put("HOME", home.toString());
    environment.put("CORAL_CA_FILE", workspace.caFile().toString());
    environment.put("QUARKUS_LOG_CONSOLE_JSON_ENABLED", "false");
    environment.put("QUARKUS_HTTP_HOST", "127.0.0.1");
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.put(
        "JAVA_TOOL_OPTIONS",
        management.operatorJvmFlags() + " " + System.getProperty("operatorFlags", ""));
    environment.putAll(extra);
    command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            // The chart sizes the heap by the container's memory limit, which this stands in for.
            "-XX:MaxRAM=1g",
            "-Duser.home=" + home,
            "-Djava.io.tmpdir=" + workspace.folder(name + "/tmp"),
            "-jar",
            jar.toString());
  }

  /** Also waits until it is ready. */
  @Override
  public OperatorProcess start() {
    launch().awaitStarted(() -> get("/q/health/ready").statusCode() == 200);
    return this;
  }

  private synchronized Child launch() {
    if (!isRunning()) {
      port = Child.freePort();
      environment.put("QUARKUS_HTTP_PORT", String.valueOf(port));
      child = new Child(command, environment, log);
    }
    return child;
  }

  /** SIGKILL, to it and to any helm that it has started. Safe in a traffic hook. */
  @Override
  public synchronized void kill() {
    if (isRunning()) {
      child.close();
    }
  }

  /** SIGTERM, and waits for the exit. */
  @Override
  public synchronized void stop() {
    if (isRunning()) {
      child.stop();
    }
  }

  @Override
  public boolean isRunning() {
    return child != null && child.handle().isAlive();
  }

  public ProcessHandle handle() {
    return child.handle();
  }

  /** Calls its HTTP port, as in {@code get("/q/metrics")}. */
  public HttpResponse<String> get(String path) {
    return http.get(URI.create("http://127.0.0.1:" + port + path));
  }

  public Path logFile() {
    return log;
  }

  @Override
  public String log() {
    return Child.read(log);
  }

  @Override
  public List<String> helmRuns() {
    return helm.runs();
  }

  @Override
  public void runFor(Duration time) {
    throw new UnsupportedOperationException(
        "Only an operator in this process has a clock that tests move.");
  }

  @Override
  public String metrics() {
    return get("/q/metrics").body();
  }

  @Override
  public <T> Optional<T> runUntil(Supplier<Optional<T>> probe, Duration patience) {
    try {
      return Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Polling.SLOWING)
          .atMost(patience)
          .until(probe::get, Optional::isPresent);
    } catch (ConditionTimeoutException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    kill();
    http.close();
  }
}
