package io.coraloperator.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.OperatorProcess;
import io.coraloperator.sandbox.Project;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.demo.Stage;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A released operator onboards its own samples, and this one takes over. It has a sandbox of its
 * own, since it changes the CRDs and the samples name fixed cloud accounts.
 */
@ExtendWith(SoftAssertionsExtension.class)
@EndToEnd
class ReleaseUpgradeIT {
  /** Version 0.1.0. */
  private static final String RELEASE = "5893937";

  private static final Duration PATIENCE = Duration.ofSeconds(4 * Long.getLong("patience", 60));
  private static final List<String> KINDS = List.of("CoralCluster", "CoralAddon", "CoralNodePool");

  /** What the docs say outlasts a deletion, because others may have come to use it. */
  private static final Pattern STAYS =
      Pattern.compile(
          ".* add-on (coredns|eks-pod-identity-agent)|.* namespace/(amazon-cloudwatch|aws-observability)"
              + "|.* customresourcedefinition.*[.]stand-in[.]example[.]com");

  private final Sandbox sandbox = new Sandbox(Project.released(RELEASE));
  private OperatorProcess operator;

  @AfterEach
  void closeSandbox() throws Exception {
    if (operator != null) {
      operator.close();
    }
    sandbox.close();
  }

  @Test
  void whatTheLastReleaseMadeIsTakenOverUntouchedAndDeletesCleanly(SoftAssertions softly)
      throws Exception {
    var stage = new Stage(sandbox);
    operator = sandbox.operator();
    Set<String> before = Holdings.of(stage);
    sandbox.management().kubectl("apply", "--server-side", "-f", stage.manifests().toString());
    await("the released operator to make all Ready", this::allReady);
    operator.stop();
    List<KubeObject> resources = resources().map(this::handle).toList();
    Set<String> onboarded = Holdings.of(stage);
    List<String> running = podsAndRevisions(stage);
    List<String> readySince = readySince();
    List<Event> warnings = warnings();
    var mark = sandbox.traffic().mark();

    sandbox.management().install(Project.CURRENT);
    operator = sandbox.newOperator("upgraded", Map.of()).start();
    await("a check of each resource", () -> countedReady() == resources.size());
    resources.forEach(resource -> resource.annotate("coral-operator.io/reconcile-at", "upgraded"));
    await(
        "a requested reconcile over each",
        () ->
            resources()
                .allMatch(
                    it -> it.at("/status/lastHandledReconcileAt").asText().equals("upgraded")));

    softly
        .assertThat(sandbox.traffic().since(mark))
        .filteredOn(exchange -> exchange.call().write() && !onlyMarks(exchange))
        .isEmpty();
    softly.assertThat(readySince()).isEqualTo(readySince);
    softly.assertThat(warnings()).isSubsetOf(warnings);
    softly.assertThat(podsAndRevisions(stage)).isNotEmpty().isEqualTo(running);
    softly.assertThat(Holdings.of(stage)).isEqualTo(onboarded);

    List<String> credentials =
        stage.targets().values().stream().flatMap(it -> it.agentCredential().stream()).toList();
    resources()
        .filter(it -> it.path("kind").asText().equals("CoralNodePool"))
        .filter(pool -> !pool.at("/spec/adopt").asBoolean())
        .forEach(pool -> handle(pool).edit("spec: {deletionPolicy: Delete}"));
    resources.forEach(KubeObject::delete);
    await("all to be gone", () -> resources().findAny().isEmpty());

    assertThat(credentials).isNotEmpty().noneMatch(sandbox.controlPlane()::isConnected);
    assertThat(onboarded).hasSizeGreaterThan(before.size());
    // A namespace takes a moment to empty.
    Awaitility.await()
        .pollInSameThread()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () -> {
              Set<String> after = Holdings.of(stage);
              assertThat(before.stream().filter(name -> !after.contains(name))).isEmpty();
              assertThat(after)
                  .filteredOn(name -> !before.contains(name) && !STAYS.matcher(name).matches())
                  .isEmpty();
            });
  }

  /**
   * Whether a write sets nothing but a cloud's tags, or the operator's labels and annotations on
   * Helm's record or a namespace.
   */
  private static boolean onlyMarks(Traffic.Exchange write) {
    var call = write.call();
    return switch (call.service()) {
      case "kubernetes" ->
          (call.operation().equals("PATCH namespaces")
                  || (call.operation().equals("PATCH secrets")
                      && call.subject().contains("/sh.helm.release.v1.")))
              && hasOnlyOwnMetadata(write.request().json());
      case "arm" -> call.operation().startsWith("PATCH") && hasOnly(write.request().json(), "tags");
      case "oci" ->
          call.operation().startsWith("Update") && hasOnly(write.request().json(), "freeformTags");
      default -> call.operation().startsWith("Tag");
    };
  }

  private static boolean hasOnlyOwnMetadata(JsonNode patch) {
    return hasOnly(patch, "metadata")
        && hasOnly(patch.path("metadata"), "labels", "annotations", "resourceVersion")
        && patch
            .path("metadata")
            .valueStream()
            .flatMap(JsonNode::propertyStream)
            .allMatch(mark -> mark.getKey().startsWith("coral-operator.io/"));
  }

  private static boolean hasOnly(JsonNode body, String... fields) {
    return body.isObject()
        && body.propertyStream().allMatch(field -> List.of(fields).contains(field.getKey()));
  }

  private Stream<JsonNode> resources() {
    return KINDS.stream()
        .flatMap(
            kind ->
                sandbox
                    .management()
                    .client()
                    .genericKubernetesResources("coral-operator.io/v1alpha1", kind)
                    .inAnyNamespace()
                    .list()
                    .getItems()
                    .stream())
        .map(Json::tree);
  }

  private KubeObject handle(JsonNode resource) {
    return new KubeObject(
        sandbox.management().server(),
        resource.path("apiVersion").asText(),
        resource.path("kind").asText(),
        resource.at("/metadata/namespace").asText(),
        resource.at("/metadata/name").asText());
  }

  private static JsonNode ready(JsonNode resource) {
    return resource
        .at("/status/conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals("Ready"))
        .findFirst()
        .orElse(Json.object());
  }

  private boolean allReady() {
    return resources().allMatch(it -> ready(it).path("status").asText().equals("True"));
  }

  /** A moment of not being Ready would move the time. */
  private List<String> readySince() {
    return resources()
        .map(
            it ->
                "%s %s since %s"
                    .formatted(
                        it.at("/metadata/name"),
                        ready(it).path("status"),
                        ready(it).path("lastTransitionTime")))
        .toList();
  }

  private List<Event> warnings() {
    var events = sandbox.management().client().v1().events().inAnyNamespace();
    return events.withField("type", "Warning").list().getItems();
  }

  /** The metric counts a resource once this process has checked it. */
  private int countedReady() {
    return Pattern.compile(
            "coral_resources\\{kind=\"(?:%s)\",state=\"ready\"} (\\d+)"
                .formatted(String.join("|", KINDS)))
        .matcher(operator.get("/q/metrics").body())
        .results()
        .mapToInt(count -> Integer.parseInt(count.group(1)))
        .sum();
  }

  private static List<String> podsAndRevisions(Stage stage) {
    return stage.targets().values().stream()
        .flatMap(
            target ->
                Stream.of(
                    target.client().pods().inAnyNamespace().list(),
                    target.client().secrets().inAnyNamespace().withLabel("owner", "helm").list()))
        .<HasMetadata>flatMap(list -> list.getItems().stream())
        .map(object -> object.getMetadata().getName() + " " + object.getMetadata().getUid())
        .toList();
  }

  private void await(String what, BooleanSupplier condition) {
    try {
      Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(500))
          .atMost(PATIENCE)
          .until(condition::getAsBoolean);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          "Gave up waiting for %s.\n%s\n%s"
              .formatted(
                  what,
                  resources()
                      .map(it -> it.at("/metadata/name") + " " + ready(it))
                      .collect(joining("\n")),
                  Child.tail(operator.logFile(), 25)),
          e);
    }
  }
}
