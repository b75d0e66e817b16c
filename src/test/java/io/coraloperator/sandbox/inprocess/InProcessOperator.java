package io.coraloperator.sandbox.inprocess;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.coraloperator.helm.Helm;
import io.coraloperator.kube.KubernetesClients;
import io.coraloperator.sandbox.HelmRecorder;
import io.coraloperator.sandbox.OperatorUnderTest;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.support.Trust;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.apache.commons.lang3.ObjectUtils;
import org.jboss.logmanager.formatters.PatternFormatter;

/**
 * The operator in the test's own process. It works only while the test waits, on the test's thread.
 * Whenever nothing is left to do, the {@link SandboxClock} jumps to the next thing that is due.
 */
public final class InProcessOperator implements OperatorUnderTest, AutoCloseable {
  /** Less than the default interval, so that a missed wake-up fails the test. */
  private static final Duration LEAST_PATIENCE = Duration.ofMinutes(5);

  /** For what an API server does by itself, such as deleting a CRD. */
  private static final Duration REAL_PATIENCE = Duration.ofSeconds(10);

  /** An operator that never comes to rest is still looked at. */
  private static final int MOST_TASKS_UNSEEN = 100;

  private final Sandbox sandbox;
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final Map<String, String> settings;
  private final HelmRecorder helm;
  private final Beans shared;
  private final String kubeconfig;
  private final Logger logger = Logger.getLogger("io.coraloperator");
  private final Queue<String> log = new ConcurrentLinkedQueue<>();
  private volatile Incarnation running;
  private volatile boolean atWork;
  private volatile Traffic.Fault cutOff;

  public InProcessOperator(Sandbox sandbox, String kubeconfig) {
    this.sandbox = sandbox;
    this.kubeconfig = kubeconfig;
    helm = new HelmRecorder("in-process", sandbox.workspace());
    settings =
        Map.of(
            "coral.ca-file",
            sandbox.workspace().caFile().toString(),
            "coral.helm.program",
            helm.program().toString(),
            "java.io.tmpdir",
            sandbox.workspace().folder("in-process/tmp").toString());
    shared =
        new Beans(settings)
            .with(Vertx.class, vertx)
            .with(InstantSource.class, SandboxClock::now)
            .with(
                KubernetesSerialization.class,
                new KubernetesSerialization(
                    new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES),
                    true));
    var format = new PatternFormatter("%p %s%e");
    logger.setUseParentHandlers(false);
    logger.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord line) {
            log.add(format.format(line));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  @Override
  public synchronized InProcessOperator start() {
    if (running == null) {
      // Only what holds no state of a resource outlasts a restart.
      var beans =
          new Beans(settings)
              .with(Trust.class, shared.get(Trust.class))
              .with(Helm.class, shared.get(Helm.class))
              .with(KubernetesClients.class, shared.get(KubernetesClients.class));
      running = new Incarnation(beans, Config.fromKubeconfig(kubeconfig));
    }
    return this;
  }

  /** A reconcile that is under way runs to its end, but nothing that it sends arrives. */
  @Override
  public synchronized void kill() {
    if (running != null) {
      running.close();
      running = null;
      if (atWork) {
        cutOff = sandbox.traffic().cutOff();
        helm.killRunning();
      }
    }
  }

  @Override
  public void stop() {
    kill();
  }

  @Override
  public boolean isRunning() {
    return running != null;
  }

  @Override
  public String log() {
    return String.join("\n", log);
  }

  public void forgetLog() {
    log.clear();
  }

  @Override
  public List<String> helmRuns() {
    return helm.runs();
  }

  @Override
  public String metrics() {
    return running.meters.scrape("application/openmetrics-text; version=1.0.0; charset=utf-8");
  }

  @Override
  public <T> Optional<T> runUntil(Supplier<Optional<T>> probe, Duration patience) {
    Instant end = SandboxClock.now().plus(ObjectUtils.max(patience, LEAST_PATIENCE));
    Instant realEnd = Instant.MAX;
    while (Instant.now().isBefore(realEnd)) {
      settle();
      Optional<T> value = probe.get();
      if (value.isPresent()) {
        return value;
      }
      // The probe may have changed something, which comes before the clock moves.
      settle();
      Optional<Instant> next =
          Optional.ofNullable(running)
              .flatMap(it -> it.agenda.nextDue())
              .filter(due -> due.isBefore(end) && SandboxClock.now().isBefore(end));
      if (next.isPresent()) {
        SandboxClock.advanceTo(next.get());
      } else {
        realEnd = ObjectUtils.min(realEnd, Instant.now().plus(REAL_PATIENCE));
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
    return Optional.empty();
  }

  @Override
  public void runFor(Duration time) {
    Instant end = SandboxClock.now().plus(time);
    do {
      settle();
      SandboxClock.advanceTo(
          Optional.ofNullable(running)
              .flatMap(it -> it.agenda.nextDue())
              .filter(end::isAfter)
              .orElse(end));
    } while (SandboxClock.now().isBefore(end));
    settle();
  }

  /** Does all that is due without moving the clock. */
  private void settle() {
    for (int task = 0; task < MOST_TASKS_UNSEEN; task++) {
      if (!sandbox.runControllers() && !runDueTask()) {
        return;
      }
    }
  }

  private boolean runDueTask() {
    Incarnation current = running;
    if (current == null) {
      return false;
    }
    awaitCaches(current);
    List<Runnable> due = current.agenda.takeDue();
    atWork = true;
    try {
      due.forEach(Runnable::run);
    } finally {
      atWork = false;
      Optional.ofNullable(cutOff).ifPresent(Traffic.Fault::close);
    }
    return !due.isEmpty();
  }

  private void awaitCaches(Incarnation current) {
    int looks = 0;
    Instant end = Instant.now().plus(REAL_PATIENCE);
    while (!current.hasSeen(sandbox.management().server().storedVersions())
        && Instant.now().isBefore(end)) {
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
      if (++looks % 20 == 0) {
        // The caches can also be ahead, if the API server has written by itself.
        sandbox.runControllers();
      }
    }
    var passedOn = new CompletableFuture<Boolean>();
    vertx.runOnContext(_ -> passedOn.complete(true));
    passedOn.join();
  }

  @Override
  public void close() {
    kill();
    var _ = vertx.close();
  }
}
