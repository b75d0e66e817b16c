package io.coraloperator.sandbox.kube;

import io.coraloperator.sandbox.ClusterHost.PodAccount;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** The life of a pod on the cluster's one node. No container runs. */
final class Kubelet {
  static final String NODE = "node-1";
  static final String HASH = "pod-template-hash";

  /** On a pod's template, another node to run on for as long as that takes pods. */
  private static final String PREFERRED_NODE = "sandbox/preferred-node";

  private static final String UNSCHEDULABLE = "Unschedulable";

  private final KubernetesClient client;
  private final Agent agent;
  private final List<Pod> created = new CopyOnWriteArrayList<>();
  private final List<Function<PodAccount, Map<String, String>>> injectors =
      new CopyOnWriteArrayList<>();

  Kubelet(KubernetesClient client, Agent agent) {
    this.client = client;
    this.agent = agent;
    client
        .resource(
            new NodeBuilder()
                .withNewMetadata()
                .withName(NODE)
                .addToLabels("kubernetes.io/os", "linux")
                .addToLabels("kubernetes.io/arch", "amd64")
                .endMetadata()
                .withNewStatus()
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build())
        .create();
  }

  void inject(Function<PodAccount, Map<String, String>> injector) {
    injectors.add(injector);
  }

  /** Creates a pod, unless its service account does not exist yet. */
  Optional<Pod> create(HasMetadata owner, PodTemplateSpec template, String hash) {
    var namespace = owner.getMetadata().getNamespace();
    var accountName =
        Objects.requireNonNullElse(template.getSpec().getServiceAccountName(), "default");
    var account = client.serviceAccounts().inNamespace(namespace).withName(accountName).get();
    if (account == null && !accountName.equals("default")) {
      return Optional.empty();
    }
    var pod =
        new PodBuilder()
            .withMetadata(template.getMetadata())
            .editMetadata()
            .withNamespace(namespace)
            .withGenerateName(owner.getMetadata().getName() + "-" + hash + "-")
            .addToLabels(HASH, hash)
            .withOwnerReferences(
                new OwnerReferenceBuilder()
                    .withApiVersion(owner.getApiVersion())
                    .withKind(owner.getKind())
                    .withName(owner.getMetadata().getName())
                    .withUid(owner.getMetadata().getUid())
                    .withController(true)
                    .build())
            .endMetadata()
            .withNewSpecLike(template.getSpec())
            .withNodeName(nodeFor(template))
            .endSpec()
            .build();
    Map<String, String> annotations =
        account == null ? Map.of() : account.getMetadata().getAnnotations();
    for (var injector : injectors) {
      var environment = injector.apply(new PodAccount(namespace, accountName, annotations));
      for (var container : pod.getSpec().getContainers()) {
        environment.forEach((key, value) -> container.getEnv().add(new EnvVar(key, value, null)));
      }
    }
    var made = client.resource(pod).create();
    created.add(made);
    return Optional.of(made);
  }

  private String nodeFor(PodTemplateSpec template) {
    return Optional.ofNullable(template.getMetadata().getAnnotations().get(PREFERRED_NODE))
        .map(name -> client.nodes().withName(name).get())
        .filter(node -> !Boolean.TRUE.equals(node.getSpec().getUnschedulable()))
        .map(node -> node.getMetadata().getName())
        .orElse(NODE);
  }

  static boolean isOnHostNetwork(Pod pod) {
    return Boolean.TRUE.equals(pod.getSpec().getHostNetwork());
  }

  private boolean portIsTaken(Pod pod) {
    return isOnHostNetwork(pod)
        && client.pods().inNamespace(pod.getMetadata().getNamespace()).list().getItems().stream()
            .anyMatch(
                other ->
                    isOnHostNetwork(other)
                        && Readiness.isPodReady(other)
                        && !Collections.disjoint(ports(other), ports(pod)));
  }

  private static List<Integer> ports(Pod pod) {
    return pod.getSpec().getContainers().stream()
        .flatMap(it -> it.getPorts().stream())
        .map(it -> it.getContainerPort())
        .toList();
  }

  private Pod leaveUnscheduled(Pod pod) {
    if (pod.getStatus().getConditions().stream()
        .anyMatch(it -> UNSCHEDULABLE.equals(it.getReason()))) {
      return pod;
    }
    pod.setStatus(
        new PodStatusBuilder()
            .withPhase("Pending")
            .addNewCondition()
            .withType("PodScheduled")
            .withStatus("False")
            .withReason(UNSCHEDULABLE)
            .withMessage(
                "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports.")
            .endCondition()
            .build());
    return client.resource(pod).updateStatus();
  }

  List<Pod> created() {
    return List.copyOf(created);
  }

  /** Starts the pod if it can, and returns it as it then is. */
  Pod run(Pod pod) {
    var started = Readiness.isPodReady(pod) ? pod : start(pod);
    if (Readiness.isPodReady(started)) {
      agent.run(started);
    }
    return started;
  }

  private Pod start(Pod pod) {
    if (portIsTaken(pod)) {
      return leaveUnscheduled(pod);
    }
    var obstacle = isBroken(pod) ? Optional.of("ImagePullBackOff") : agent.start(pod);
    var reported =
        pod.getStatus().getContainerStatuses().stream()
            .map(it -> it.getState().getWaiting())
            .filter(Objects::nonNull)
            .map(it -> it.getReason())
            .findFirst();
    return obstacle.isPresent() && obstacle.equals(reported) ? pod : report(pod, obstacle);
  }

  static boolean isBroken(Pod pod) {
    return pod.getSpec().getContainers().stream().anyMatch(it -> it.getImage().endsWith(":broken"));
  }

  /** Removes a terminating pod, which takes a node that is there and Ready. */
  void finish(Pod pod) {
    var node = client.nodes().withName(pod.getSpec().getNodeName()).get();
    if (node != null && Readiness.isNodeReady(node)) {
      client.resource(pod).withGracePeriod(0).delete();
    }
  }

  private Pod report(Pod pod, Optional<String> obstacle) {
    var now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    boolean ready = obstacle.isEmpty();
    var status =
        new PodStatusBuilder(pod.getStatus())
            .withPhase(ready || obstacle.get().equals(Agent.CRASHING) ? "Running" : "Pending")
            .withStartTime(now)
            .withConditions(List.of())
            .withContainerStatuses(List.of())
            .addNewCondition()
            .withType("Ready")
            .withStatus(ready ? "True" : "False")
            .withLastTransitionTime(now)
            .endCondition();
    for (var container : pod.getSpec().getContainers()) {
      var state =
          status
              .addNewContainerStatus()
              .withName(container.getName())
              .withImage(container.getImage())
              .withReady(ready)
              .withRestartCount(0)
              .withNewState();
      obstacle.ifPresentOrElse(
          reason -> state.withNewWaiting().withReason(reason).endWaiting(),
          () -> state.withNewRunning(now));
      state.endState().endContainerStatus();
    }
    pod.setStatus(status.build());
    return client.resource(pod).updateStatus();
  }
}
