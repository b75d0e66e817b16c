package io.coraloperator.sandbox.kube;

import io.coraloperator.sandbox.http.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatus;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Stands in for the controllers that roll out Deployments, DaemonSets and StatefulSets. */
public final class Workloads implements AutoCloseable {
  private static final List<String> WATCHED =
      List.of(
          "/apis/apps/v1/deployments",
          "/apis/apps/v1/daemonsets",
          "/apis/apps/v1/statefulsets",
          "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
          "/api/v1/configmaps",
          "/api/v1/pods",
          "/api/v1/nodes",
          "/api/v1/secrets",
          "/api/v1/serviceaccounts");
  private static final Set<String> OWNERS = Set.of("Deployment", "DaemonSet", "StatefulSet");

  private final KubernetesClient client;
  private final Kubelet kubelet;
  private final Loop loop = new Loop();
  private final Set<Quirk> quirks = ConcurrentHashMap.newKeySet();

  private enum Quirk {
    ROLLOUTS_HELD,
    TERMINATION_HELD,
    DEADLINES_PASSED
  }

  /** Lasts until it is closed, or the test ends. */
  public interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  Workloads(ApiServer server, Kubelet kubelet) {
    this.client = server.client();
    this.kubelet = kubelet;
    loop.start(server, WATCHED, this::sweep);
  }

  /** New pods are created but do not start, so old ones stay. */
  public Hold holdRollouts() {
    return hold(Quirk.ROLLOUTS_HELD);
  }

  /** Deleted pods stay Terminating. */
  public Hold holdTermination() {
    return hold(Quirk.TERMINATION_HELD);
  }

  /** Every unfinished rollout reports ProgressDeadlineExceeded. */
  public Hold passDeadlines() {
    return hold(Quirk.DEADLINES_PASSED);
  }

  private Hold hold(Quirk quirk) {
    quirks.add(quirk);
    loop.wake();
    return () -> {
      quirks.remove(quirk);
      loop.wake();
    };
  }

  private boolean sweep() {
    var podsByOwner = new HashMap<String, List<Pod>>();
    for (var pod : client.pods().inAnyNamespace().list().getItems()) {
      if (!pod.isMarkedForDeletion()) {
        pod.getMetadata().getOwnerReferences().stream()
            .filter(owner -> OWNERS.contains(owner.getKind()))
            .forEach(
                it -> podsByOwner.computeIfAbsent(it.getUid(), _ -> new ArrayList<>()).add(pod));
      } else if (!quirks.contains(Quirk.TERMINATION_HELD)) {
        kubelet.finish(pod);
      }
    }
    for (var it : client.apps().deployments().inAnyNamespace().list().getItems()) {
      var pods = podsByOwner.remove(it.getMetadata().getUid());
      var status = roll(it, it.getSpec().getTemplate(), it.getSpec().getReplicas(), pods).of(it);
      if (!status.equals(it.getStatus())) {
        it.setStatus(status);
        client.resource(it).updateStatus();
      }
    }
    for (var it : client.apps().daemonSets().inAnyNamespace().list().getItems()) {
      var pods = podsByOwner.remove(it.getMetadata().getUid());
      var status = roll(it, it.getSpec().getTemplate(), 1, pods).of(it);
      if (!status.equals(it.getStatus())) {
        it.setStatus(status);
        client.resource(it).updateStatus();
      }
    }
    for (var it : client.apps().statefulSets().inAnyNamespace().list().getItems()) {
      var status =
          rollInOrder(
              it,
              Objects.requireNonNullElseGet(
                  podsByOwner.remove(it.getMetadata().getUid()), ArrayList::new));
      if (!status.equals(it.getStatus())) {
        it.setStatus(status);
        client.resource(it).updateStatus();
      }
    }
    podsByOwner.values().forEach(orphans -> orphans.forEach(pod -> client.resource(pod).delete()));
    return true;
  }

  /**
   * One pod at a time, and only while all are ready: a pod that never starts stays, whatever the
   * template becomes.
   */
  private StatefulSetStatus rollInOrder(StatefulSet set, List<Pod> pods) {
    var template = new PodTemplateSpecBuilder(set.getSpec().getTemplate());
    var hash = Integer.toHexString(Json.tree(template.build()).toString().hashCode());
    Predicate<Pod> updated = pod -> hash.equals(pod.getMetadata().getLabels().get(Kubelet.HASH));
    if (!quirks.contains(Quirk.ROLLOUTS_HELD)) {
      pods.replaceAll(kubelet::run);
    }

    if (pods.stream().allMatch(Readiness::isPodReady)) {
      if (pods.size() < set.getSpec().getReplicas()) {
        kubelet
            .create(
                set,
                template
                    .editMetadata()
                    .addToLabels("controller-revision-hash", hash)
                    .endMetadata()
                    .build(),
                hash)
            .ifPresent(pods::add);
      } else {
        pods.stream()
            .filter(pod -> pods.size() > set.getSpec().getReplicas() || !updated.test(pod))
            .findFirst()
            .ifPresent(
                pod -> {
                  client.resource(pod).delete();
                  pods.remove(pod);
                });
      }
    }
    int ready = (int) pods.stream().filter(Readiness::isPodReady).count();
    int current = (int) pods.stream().filter(updated).count();
    return new StatefulSetStatusBuilder()
        .withObservedGeneration(set.getMetadata().getGeneration())
        .withReplicas(pods.size())
        .withAvailableReplicas(ready)
        .withReadyReplicas(ready == 0 ? null : ready)
        .withUpdatedReplicas(current == 0 ? null : current)
        .withUpdateRevision(hash)
        .build();
  }

  /** Brings up the template's pods, and retires an older one for each that is ready. */
  private Rollout roll(HasMetadata owner, PodTemplateSpec template, int wanted, List<Pod> pods) {
    var hash = Integer.toHexString(Json.tree(template).toString().hashCode());
    var current = new ArrayList<Pod>();
    var old = new ArrayList<Pod>();
    for (var pod : Objects.requireNonNullElse(pods, List.<Pod>of())) {
      (hash.equals(pod.getMetadata().getLabels().get(Kubelet.HASH)) ? current : old).add(pod);
    }
    while (current.size() > wanted) {
      client.resource(current.removeLast()).delete();
    }
    for (int missing = wanted - current.size(); missing > 0; missing--) {
      kubelet.create(owner, template, hash).ifPresent(current::add);
    }
    if (!quirks.contains(Quirk.ROLLOUTS_HELD)) {
      current.replaceAll(kubelet::run);
    }
    int ready = (int) current.stream().filter(Readiness::isPodReady).count();
    int kept = 0;
    for (var pod : old) {
      if (Readiness.isPodReady(pod) && ready + kept < wanted) {
        kept++;
      } else {
        client.resource(pod).delete();
      }
    }
    boolean late =
        quirks.contains(Quirk.DEADLINES_PASSED) || current.stream().anyMatch(Kubelet::isBroken);
    return new Rollout(wanted, current.size(), ready, kept, late);
  }

  @Override
  public void close() {
    loop.close();
  }
}
