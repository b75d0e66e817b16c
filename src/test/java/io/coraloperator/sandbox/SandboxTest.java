package io.coraloperator.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.values.Values;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.Condition;
import java.lang.annotation.Annotation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The base of every end-to-end test. All share one sandbox and one running operator. A test gets a
 * fresh namespace; afterwards all that it made vanishes, with no clean-up run, and faults end.
 */
@Tag("sandbox")
@ExtendWith(SandboxTest.Shared.class)
public abstract class SandboxTest {
  protected static final Sandbox sandbox = new Sandbox();
  protected static final Traffic traffic = sandbox.traffic();

  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 60));
  private static final AtomicInteger TESTS = new AtomicInteger();

  private boolean smallChart;
  protected final String namespace = "test-" + TESTS.incrementAndGet();
  private final List<KubeObject> applied = new ArrayList<>();

  /**
   * The sandbox outlasts JUnit's sessions, which in a fork last one class. It ends with the JVM.
   */
  static final class Shared implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {

      if (Boolean.getBoolean("inProcess")) {
        sandbox.runOperatorInProcess();
      }
      sandbox.targets().warmUp(1);
    }
  }

  @BeforeEach
  final void openNamespace(TestInfo test) {
    smallChart = isMarked(test, SmallChart.class);
    if (!isMarked(test, NoSharedOperator.class)) {
      operator().start();
    }
    management().createNamespace(namespace);
  }

  private boolean isMarked(TestInfo test, Class<? extends Annotation> mark) {
    return getClass().isAnnotationPresent(mark)
        || test.getTestMethod().orElseThrow().isAnnotationPresent(mark);
  }

  /** Removes all that the test has made, as happens after each test. */
  @AfterEach
  protected final void resetSandbox() {
    sandbox.endTest();
    management().server().wipe();
    applied.clear();
    sandbox.targets().endLeases();
    traffic.calm();
  }

  protected static Management management() {
    return sandbox.management();
  }

  protected static OperatorUnderTest operator() {
    return sandbox.operatorUnderTest();
  }

  /** An empty cluster, until the test ends or closes it. */
  protected static Target leaseTarget() {
    return sandbox.targets().lease();
  }

  /** Applies the documents, by default in the test's namespace, and returns the last. */
  protected KubeObject apply(String yaml) {
    var objects = management().apply(namespace, yaml);
    applied.addAll(objects);
    return objects.getLast();
  }

  /**
   * Applies one of the operator's kinds. Each layer is fields of its spec, such as "mode: Plan",
   * laid over those before it; a null takes a field out.
   */
  protected KubeObject applyCoral(String kind, String name, String... layers) {
    return apply(manifest(kind, name, layers));
  }

  /** What {@link #applyCoral} applies, on one line. */
  protected static String manifest(String kind, String name, String... layers) {
    var spec = Values.of(Json.object());
    for (var layer : layers) {
      spec =
          spec.overlay(Values.of((ObjectNode) KubeObject.documents("{" + layer + "}").getFirst()));
    }
    if (spec.tree().removeNulls().get("agent") instanceof ObjectNode agent) {
      agent.removeNulls();
    }
    return "{apiVersion: coral-operator.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: %s}"
        .formatted(kind, name, spec.tree());
  }

  /** Each entry of status.plan, as its action and its object, but for the objects of releases. */
  protected static List<String> plan(KubeObject resource) {
    return planned(resource, false);
  }

  /** The same for the objects of releases. */
  protected static List<String> plannedObjects(KubeObject resource) {
    return planned(resource, true);
  }

  private static List<String> planned(KubeObject resource, boolean ofRelease) {
    return resource
        .at("/status/plan")
        .valueStream()
        .filter(change -> change.has("partOf") == ofRelease)
        .map(change -> change.path("action").asText() + " " + change.path("object").asText())
        .toList();
  }

  protected KubeObject secret(String name, Map<String, String> data) {
    return management().secret(namespace, name, data);
  }

  /** Issues a connect token, stores it under the key "token", and returns it. */
  protected String tokenSecret(String name) {
    var token = sandbox.controlPlane().issueToken();
    secret(name, Map.of("token", token));
    return token;
  }

  /** Stores an administrator's kubeconfig under the key "value". */
  protected KubeObject kubeconfigSecret(String name, Target target) {
    return secret(name, Map.of("value", target.adminKubeconfig()));
  }

  protected AgentChart agentChart() {
    return smallChart ? sandbox.smallAgentChart() : AgentChart.whole(sandbox);
  }

  /** A spec.agent on one line, for the test's {@link #agentChart} and the named token Secret. */
  protected String agentSpec(String tokenSecret) {
    var chart = agentChart();
    return ("{controlPlaneUrl: '%s', connectTokenSecretRef: {name: %s},"
            + " chart: {repository: '%s', version: %s}}")
        .formatted(
            sandbox.controlPlane().url(),
            tokenSecret,
            chart.repository().ociUrl(),
            chart.version());
  }

  /** Applies a CoralCluster with no cloud, and its Secrets NAME-kubeconfig and NAME-token. */
  protected KubeObject applyAgentOnlyCluster(String name, Target target) {
    kubeconfigSecret(name + "-kubeconfig", target);
    tokenSecret(name + "-token");
    return applyCoral(
        "CoralCluster",
        name,
        "kubeconfigSecretRef: {name: %s-kubeconfig}, agent: %s"
            .formatted(name, agentSpec(name + "-token")));
  }

  protected Condition awaitReady(KubeObject resource) {
    return awaitCondition(resource, "Ready", "True");
  }

  protected Condition awaitStalled(KubeObject resource) {
    return awaitCondition(resource, "Stalled", "True");
  }

  protected Condition awaitCondition(KubeObject resource, String type, String status) {
    return awaitCondition(
        resource,
        type + "=" + status,
        it -> it.getType().equals(type) && it.getStatus().equals(status));
  }

  /** Waits until any condition has the reason, and returns that condition. */
  protected Condition awaitReason(KubeObject resource, String reason) {
    return awaitCondition(resource, "the reason " + reason, it -> reason.equals(it.getReason()));
  }

  /** Only a status of the resource's present generation counts. */
  protected Condition awaitCondition(KubeObject resource, String what, Predicate<Condition> test) {
    return awaitValue(
        resource + " to have " + what,
        () ->
            resource.find().filter(SandboxTest::isObserved).stream()
                .flatMap(object -> KubeObject.conditions(object).stream())
                .filter(test)
                .findFirst());
  }

  protected void awaitGone(KubeObject resource) {
    await(resource + " to be gone", () -> !resource.exists());
  }

  /** Asks for a reconcile, and waits until the operator has made it. */
  protected void reconcile(KubeObject resource) {
    var request = UUID.randomUUID().toString();
    resource.annotate("coral-operator.io/reconcile-at", request);
    await(
        "a reconcile over " + resource,
        () -> resource.at("/status/lastHandledReconcileAt").asText().equals(request));
  }

  /** Lets the operator run for so long. In this process that takes no longer than its work. */
  protected void letPass(Duration time) {
    operator().runFor(time);
  }

  protected static List<Call> writesSince(Traffic.Mark mark) {
    return traffic.writes(mark);
  }

  protected void await(String what, BooleanSupplier condition) {
    await(what, PATIENCE, condition);
  }

  protected void await(String what, Duration limit, BooleanSupplier condition) {
    awaitValue(what, limit, () -> Optional.of(true).filter(_ -> condition.getAsBoolean()));
  }

  /** Starts the operator again whenever a fault has killed it. */
  protected void awaitAcrossKills(String what, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      operator().start();
      await(what, () -> !operator().isRunning() || condition.getAsBoolean());
    }
    operator().start();
  }

  protected <T> T awaitValue(String what, Supplier<Optional<T>> probe) {
    return awaitValue(what, PATIENCE, probe);
  }

  /** A failed wait prints the status of what the test applied, and the end of the log. */
  private <T> T awaitValue(String what, Duration limit, Supplier<Optional<T>> probe) {
    return operator()
        .runUntil(probe, limit)
        .orElseThrow(
            () ->
                new AssertionError(
                    "Gave up waiting for %s.\n%sThe end of the log:\n%s"
                        .formatted(what, statuses(), StringUtils.right(operator().log(), 6000))));
  }

  private String statuses() {
    return applied.stream()
        .flatMap(
            it ->
                it
                    .find()
                    .map(object -> it + ": " + object.path("status").toPrettyString())
                    .stream())
        .distinct()
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private static boolean isObserved(JsonNode object) {
    return object.at("/status/observedGeneration").asLong()
        == object.at("/metadata/generation").asLong();
  }
}
