package io.coraloperator.sandbox.kube;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a cluster's Jobs. It has a thread of its own, since helm blocks the test's while it waits
 * for a hook.
 */
public final class Jobs implements AutoCloseable {
  private final KubernetesClient client;
  private final Duration takes;
  private final SharedIndexInformer<Job> informer;
  private final List<String> started = new CopyOnWriteArrayList<>();

  /** A Job fails if its image has the tag broken. */
  public Jobs(Target target, Duration takes) {
    this.client = target.client();
    this.takes = takes;
    informer =
        client
            .batch()
            .v1()
            .jobs()
            .inAnyNamespace()
            .inform(
                new ResourceEventHandler<>() {
                  @Override
                  public void onAdd(Job job) {
                    started.add(job.getMetadata().getName());
                    Thread.startVirtualThread(() -> run(job));
                  }

                  @Override
                  public void onUpdate(Job before, Job after) {}

                  @Override
                  public void onDelete(Job job, boolean unseen) {}
                });
  }

  /** The name of each Job that has been created, in order. */
  public List<String> started() {
    return List.copyOf(started);
  }

  private void run(Job job) {
    LockSupport.parkNanos(takes.toNanos());
    var now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    boolean fails =
        job.getSpec()
            .getTemplate()
            .getSpec()
            .getContainers()
            .getFirst()
            .getImage()
            .endsWith(":broken");
    var status = new JobStatusBuilder().withStartTime(now);
    for (var type :
        fails ? List.of("FailureTarget", "Failed") : List.of("SuccessCriteriaMet", "Complete")) {
      status
          .addNewCondition()
          .withType(type)
          .withStatus("True")
          .withReason(fails ? "BackoffLimitExceeded" : "CompletionsReached")
          .endCondition();
    }
    job.setStatus(
        (fails ? status.withFailed(1) : status.withSucceeded(1).withCompletionTime(now)).build());
    try {
      client.resource(job).updateStatus();
    } catch (KubernetesClientException deletedMeanwhile) {
      // Its successor is announced anew.
    }
  }

  @Override
  public void close() {
    informer.close();
  }
}
