package io.coraloperator.sandbox.live;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.fabric8.kubernetes.api.model.Condition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.TerminalFailureException;

/**
 * What {@code make test-live} runs: the packaged operator, in a management cluster on this machine,
 * against a scratch cluster of the user's.
 */
public final class LiveTrial {
  private static final String NAME = "live-test";
  private static final Path REPORT = Path.of("target/live-report.md");

  /** Azure can take 10 minutes over a role, and a disconnect waits for that. */
  private static final Duration PATIENCE = Duration.ofMinutes(20);

  /** A stall can pass by itself, as when a new right has not reached every server. */
  private static final Duration LONGEST_STALL = Duration.ofMinutes(1);

  private final LiveSettings settings;
  private final Sandbox sandbox;
  private final Consumer<String> out;
  private final Report report;
  private KubeObject cluster;
  private List<JsonNode> plan = List.of();

  LiveTrial(LiveSettings settings, Sandbox sandbox, Consumer<String> out) {
    this.settings = settings;
    this.sandbox = sandbox;
    this.out = out;
    report = new Report(out);
  }

  public static void main(String[] arguments) throws Exception {
    boolean passed = false;
    try {
      var settings = LiveSettings.from(System.getenv());
      var sandbox = new Sandbox();
      // The management cluster's files hold the user's credentials.
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> FileUtils.deleteQuietly(sandbox.workspace().path("").toFile())));
      try (sandbox) {
        var report = new LiveTrial(settings, sandbox, System.out::println).run();
        System.out.printf(
            "%n%s%nThis report is in %s. It holds no secret, but names your accounts and cluster.%n",
            report, Files.writeString(REPORT, report.toString()));
        passed = report.passed();
      }
    } catch (RuntimeException e) {
      System.err.println(e.getMessage());
    }
    System.exit(passed ? 0 : 1);
  }

  Report run() {
    try (var operator = sandbox.newOperator(NAME, settings.forOperator()).start()) {
      if (report.stage("Plan", this::plan) && report.stage("Consent", this::requireConsent)) {
        // Once anything may have been made, the disconnect runs whatever else has failed.
        if (report.stage("Onboarding", this::onboard) && !settings.cleanUpOnly()) {
          report.stage("A settled cluster plans nothing", this::planAgain);
          report.stage("Drift", this::drift);
        }
        report.attach("Status", cluster.status().toPrettyString());
        report.stage("Disconnect", this::disconnect);
      }
      report.attach(
          "Versions",
          "commit %s%n%s"
              .formatted(
                  sandbox
                      .workspace()
                      .run("sh", "-c", "git describe --always --dirty || true")
                      .strip(),
                  sandbox.workspace().run("helm", "version", "--short")));
      report.attach("The operator's log", StringUtils.right(operator.log(), 30_000));
      return report;
    }
  }

  private void plan() {
    if (!settings.cleanUpOnly() && hasAgent()) {
      throw new IllegalStateException(
          "The cluster has Coral's agent, which this test would disconnect. Use a scratch cluster. If an interrupted run left it, set CORAL_LIVE_CLEAN_UP=true.");
    }
    var management = sandbox.management();
    management.createNamespace(NAME);
    settings.manifests().ifPresent(file -> management.apply(NAME, Child.read(file)));
    management.secret(
        NAME,
        NAME,
        Map.of(
            "kubeconfig",
            settings.kubectl("config", "view", "--minify", "--flatten"),
            "token",
            Child.read(settings.tokenFile())));
    cluster = management.apply(NAME, settings.manifest(NAME)).getFirst();
    awaitReason("ChangesPending", "Reconciled");
    if (hasAnothersIdentity()) {
      throw new IllegalStateException(
          "The cluster's agent has a cloud identity that this test did not make, and the disconnect would revoke its rights. Use a scratch cluster. If an interrupted run left it, set CORAL_LIVE_CLEAN_UP=true.");
    }
    plan = cluster.at("/status/plan").valueStream().toList();
    var listed =
        plan.stream()
            .map(change -> change.path("action").asText() + " " + change.path("object").asText())
            .collect(joining("\n"));
    report.attach("Plan", listed);
    out.accept(
        "With your consent, the test makes these changes, spends the connect token, and then disconnects:\n"
            + listed.indent(2));
  }

  /** A clean-up expects to find an identity, but only one that the operator made. */
  private boolean hasAnothersIdentity() {
    var status = cluster.status();
    return status.has("adopted")
        || (!settings.cleanUpOnly() && (status.has("roleArn") || status.has("clientId")));
  }

  private void requireConsent() {
    var name = settings.clusterId().orElseGet(() -> cluster.at("/status/endpoint").asText());
    if (!settings.consent().equals(Optional.of(name))) {
      throw new IllegalStateException(
          "Nothing was changed. To go ahead, run it again with CORAL_LIVE_CONSENT=" + name);
    }
  }

  private void onboard() {
    cluster.edit("spec: {mode: Apply}");
    // A clean-up needs only the finalizer, since what was left may never become Ready.
    if (settings.cleanUpOnly()) {
      await(() -> !cluster.finalizers().isEmpty());
    } else {
      awaitReason("Reconciled");
    }
  }

  private void planAgain() {
    cluster.edit("spec: {mode: Plan}");
    try {
      awaitReason("Reconciled", "ChangesPending");
      if (cluster.status().has("plan")) {
        throw new IllegalStateException("It would change: " + cluster.at("/status/plan"));
      }
    } finally {
      cluster.edit("spec: {mode: Apply}");
    }
  }

  private void drift() {
    awaitReason("Reconciled");
    var binding =
        plan.stream()
            .map(change -> change.path("object").asText())
            .filter(object -> object.startsWith("ClusterRoleBinding "))
            .findFirst()
            .orElseThrow(
                () -> new IllegalStateException("The chart has no ClusterRoleBinding to delete."))
            .replace(' ', '/');
    settings.kubectl("delete", binding);
    cluster.annotate("coral-operator.io/reconcile-at", "drift");
    await(() -> cluster.at("/status/lastHandledReconcileAt").asText().equals("drift"));
    var _ = settings.kubectl("get", binding);
  }

  private void disconnect() {
    cluster.delete();
    await(() -> !cluster.exists());
    await(() -> !hasAgent());
  }

  private boolean hasAgent() {
    return !settings
        .kubectl(
            "get", "deployment", "zoorik-agent", "--namespace=zoorik-agent", "--ignore-not-found")
        .isEmpty();
  }

  private void awaitReason(String... reasons) {
    await(() -> ready().filter(ready -> List.of(reasons).contains(ready.getReason())).isPresent());
  }

  private void await(BooleanSupplier done) {
    try {
      Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(500))
          .atMost(PATIENCE)
          .failFast(this::staysStalled)
          .until(done::getAsBoolean);
    } catch (ConditionTimeoutException | TerminalFailureException e) {
      throw new IllegalStateException(
          ready()
              .map(ready -> ready.getReason() + ": " + ready.getMessage())
              .orElse("The operator gave no answer."),
          e);
    }
  }

  private boolean staysStalled() {
    return condition("Stalled")
            .filter(
                stalled ->
                    stalled.getStatus().equals("True")
                        && Instant.parse(stalled.getLastTransitionTime())
                            .plus(LONGEST_STALL)
                            .isBefore(Instant.now()))
            .isPresent()
        && !cluster.get().path("metadata").has("deletionTimestamp");
  }

  private Optional<Condition> ready() {
    return condition("Ready");
  }

  private Optional<Condition> condition(String type) {
    return cluster
        .find()
        .filter(
            found ->
                found.at("/status/observedGeneration").equals(found.at("/metadata/generation")))
        .stream()
        .flatMap(found -> KubeObject.conditions(found).stream())
        .filter(condition -> condition.getType().equals(type))
        .findFirst();
  }
}
