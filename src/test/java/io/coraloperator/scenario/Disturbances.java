package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.OperatorUnderTest;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Onboards and disconnects twice, calmly and under a disturbance, and compares the ends. */
final class Disturbances {
  private static final Duration LIMIT = Duration.ofMinutes(20);

  /** One fresh cluster in a fresh cloud account. */
  record Scene(Supplier<KubeObject> declare, Target target, Supplier<Object> cloudState) {}

  private record State(
      Object cloud, List<String> objects, List<String> releases, boolean enrolled) {}

  private record Calm(List<State> ends, Set<String> writes) {}

  private final Sandbox sandbox;
  private final OperatorUnderTest operator;
  private final Supplier<Scene> scenes;

  private KubeObject resource;

  Disturbances(Sandbox sandbox, Supplier<Scene> scenes) {
    this.sandbox = sandbox;
    this.operator = sandbox.operatorUnderTest();
    this.scenes = scenes;
  }

  private Calm calmRun() {
    Scene scene = scenes.get();
    var mark = sandbox.traffic().mark();
    List<State> ends = List.of(connect(scene), disconnect(scene));
    return new Calm(
        ends,
        sandbox.traffic().writes(mark).stream()
            .map(Disturbances::kind)
            .collect(Collectors.toSet()));
  }

  /**
   * Each write takes effect and the operator dies before the reply. A repeat of it is let through.
   */
  void killAfterEachWrite() {
    Calm calm = calmRun();
    Scene scene = scenes.get();
    Set<String> killedAfter = ConcurrentHashMap.newKeySet();
    try (var _ =
        sandbox
            .traffic()
            .on(call -> call.write() && killedAfter.add(kind(call) + " " + object(call)))
            .after(operator::kill)) {
      assertThat(List.of(connect(scene), disconnect(scene))).isEqualTo(calm.ends());
    }
    // An install that is tried again, with its CRDs there, creates by POST what a first one
    // applies.
    assertThat(calm.writes())
        .allSatisfy(
            write ->
                assertThat(killedAfter)
                    .anyMatch(
                        killed ->
                            killed.startsWith(write)
                                || killed.startsWith(
                                    write.replace("kubernetes PATCH", "kubernetes POST"))));
    System.out.println("Killed the operator after each of " + killedAfter.size() + " writes");
  }

  void badWeather(long seed) {
    Calm calm = calmRun();
    Scene scene = scenes.get();
    List<Function<Scene, State>> phases = List.of(this::connect, this::disconnect);
    for (int phase = 0; phase < phases.size(); phase++) {
      try (var weather = new Weather(sandbox.traffic(), seed + phase)) {
        assertThat(phases.get(phase).apply(scene))
            .as("seed " + seed)
            .isEqualTo(calm.ends().get(phase));
        assertThat(weather.hits()).isPositive();
      }
    }
  }

  private State connect(Scene scene) {
    resource = scene.declare().get();
    reviveUntil(
        () ->
            resource
                .condition("Ready")
                .filter(ready -> ready.getStatus().equals("True"))
                .isPresent());
    return state(scene);
  }

  private State disconnect(Scene scene) {
    String credential = scene.target().agentCredential().orElseThrow();
    resource.delete();
    reviveUntil(() -> !resource.exists() && objects(scene.target()).isEmpty());
    assertThat(sandbox.controlPlane().isConnected(credential)).isFalse();
    return state(scene);
  }

  private void reviveUntil(BooleanSupplier done) {
    do {
      assertThat(
              operator
                  .start()
                  .runUntil(
                      () ->
                          Optional.of(true)
                              .filter(
                                  _ -> !operator.isRunning() || done.getAsBoolean() || isStalled()),
                      LIMIT))
          .as("the end, of %s", resource.find())
          .isPresent();
      assertThat(isStalled()).as("stalled: %s", resource.find()).isFalse();
    } while (!operator.isRunning());
  }

  private boolean isStalled() {
    return resource.find().map(KubeObject::conditions).orElse(List.of()).stream()
        .anyMatch(it -> it.getType().equals("Stalled") && it.getStatus().equals("True"));
  }

  private static State state(Scene scene) {
    var releases =
        scene
            .target()
            .client()
            .secrets()
            .inAnyNamespace()
            .withLabel("owner", "helm")
            .withoutLabel("status", "failed")
            .withoutLabel("status", "superseded")
            .list()
            .getItems()
            .stream()
            .map(record -> record.getMetadata().getLabels())
            .map(
                labels ->
                    labels.get("name")
                        + " "
                        + labels.get("status")
                        + " "
                        + labels.get("zoorik-created-by"))
            .toList();
    return new State(
        scene.cloudState().get(),
        objects(scene.target()),
        releases,
        scene.target().agentCredential().isPresent());
  }

  private static List<String> objects(Target target) {
    var client = target.client();
    return Stream.of(
            client.namespaces().list(),
            client.apiextensions().v1().customResourceDefinitions().list(),
            client.rbac().clusterRoles().list(),
            client.rbac().clusterRoleBindings().list(),
            client.rbac().roles().inAnyNamespace().list(),
            client.apps().deployments().inAnyNamespace().list(),
            client.admissionRegistration().v1().mutatingWebhookConfigurations().list(),
            client.admissionRegistration().v1().validatingAdmissionPolicies().list(),
            client.secrets().inAnyNamespace().list(),
            client.configMaps().inAnyNamespace().list())
        .<HasMetadata>flatMap(list -> list.getItems().stream())
        .map(
            object ->
                object.getKind()
                    + " "
                    + object.getMetadata().getNamespace()
                    + "/"
                    + object.getMetadata().getName())
        .filter(name -> name.contains("zoorik"))
        .sorted()
        .toList();
  }

  private static String kind(Call call) {
    return call.service() + " " + call.operation();
  }

  /** Each recovery of a release makes a revision with a new number. */
  private static String object(Call call) {
    return call.subject().replaceAll("\\.v\\d+$", "");
  }
}
