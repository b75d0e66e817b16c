package io.coraloperator.sandbox.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.StringUtils;

/** Runs a sweep whenever something in the watched collections changes. */
final class Loop implements AutoCloseable {
  private static final String METADATA_ONLY =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
  private static final long RETRY_MILLIS = 100;

  private final Semaphore changes = new Semaphore(0);
  private final ReentrantLock sweeping = new ReentrantLock();
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private volatile boolean closed;
  private BooleanSupplier onDemand;
  private List<String> watchedKeys = List.of();
  private boolean unfinished;

  /** The sweep answers whether it has finished; if not, it soon runs again. */
  void start(ApiServer server, List<String> collections, BooleanSupplier sweep) {
    onDemand = sweep;
    watchedKeys = collections.stream().map(Loop::keyPrefix).toList();
    if (server.adopt(this)) {
      return;
    }
    collections.forEach(collection -> threads.execute(() -> watch(server, collection)));
    threads.execute(() -> run(sweep));
  }

  boolean isClosed() {
    return closed;
  }

  /** Where etcd keeps a built-in collection. */
  private static String keyPrefix(String collection) {
    var plural = StringUtils.substringAfterLast(collection, '/');
    return (plural.equals("nodes") ? "minions" : plural) + "/";
  }

  /**
   * Sweeps on the caller's thread, if the loop was woken or these changed keys concern it, and
   * tells whether it did. Any change may be the one that an unfinished sweep waits for.
   */
  boolean sweepIf(Set<String> changedKeys) {
    boolean due =
        changes.drainPermits() > 0
            || changedKeys.stream()
                .anyMatch(key -> unfinished || watchedKeys.stream().anyMatch(key::startsWith));
    if (due) {
      unfinished = !attempt(onDemand);
    }
    return due;
  }

  void wake() {
    changes.release();
  }

  private void watch(ApiServer server, String collection) {
    var request = server.request(collection + "?watch=true").header("Accept", METADATA_ONLY);
    var buffer = new byte[8192];
    while (!closed) {
      try (var events =
          server.http().send(request, HttpResponse.BodyHandlers.ofInputStream()).body()) {
        while (events.read(buffer) >= 0) {
          wake();
        }
      } catch (CancellationException ended) {
        return;
      } catch (IOException | UncheckedIOException serverIsDown) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
      }
    }
  }

  private void run(BooleanSupplier sweep) {
    try {
      boolean finished = true;
      while (!closed) {
        var _ = changes.tryAcquire(finished ? Long.MAX_VALUE : RETRY_MILLIS, TimeUnit.MILLISECONDS);
        changes.drainPermits();
        finished = attempt(sweep);
      }
    } catch (InterruptedException ended) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean attempt(BooleanSupplier sweep) {
    sweeping.lock();
    try {
      return closed || sweep.getAsBoolean();
    } catch (RuntimeException e) {
      if (!(e instanceof KubernetesClientException refusal && isRace(refusal))) {
        System.getLogger("sandbox").log(System.Logger.Level.WARNING, "A sweep failed", e);
      }
      return false;
    } finally {
      sweeping.unlock();
    }
  }

  /** Someone else changed or removed the object, or its namespace, in the meantime. */
  private static boolean isRace(KubernetesClientException refusal) {
    return refusal.getCode() == 404
        || refusal.getCode() == 409
        || refusal.getMessage().contains("being terminated");
  }

  /** Lets a running sweep end first, so that no write lands afterwards. */
  @Override
  public void close() {
    closed = true;
    sweeping.lock();
    try {
      threads.shutdownNow();
    } finally {
      sweeping.unlock();
    }
  }
}
