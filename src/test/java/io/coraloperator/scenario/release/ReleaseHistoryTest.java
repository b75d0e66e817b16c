package io.coraloperator.scenario.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.kube.Jobs;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A release goes on working, whoever made it and whatever its record holds. */
class ReleaseHistoryTest extends ChartTest {
  private static final String TWICE =
      "container: {env: [{name: REGION, value: a}, {name: REGION, value: b}]}";
  private static final String CRD =
      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}";
  private static final String HOOK =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: '{{ .Values.job | default \"job:1\" }}'}]}}}}";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVariableThatIsSetTwiceIsAdoptedInstalledUpgradedAndRepaired(boolean byHelm3) {
    publish("1.0.0", DEPLOYMENT);
    if (byHelm3) {
      install(Installer.HELM_3, TWICE);
    }
    var addon = ready(addon("adopt: true, values: {%s}".formatted(TWICE)));
    assertSettled(addon);

    ready(addon.edit("spec: {values: {image: 'app:2'}}"));
    target.kubectl("set", "image", "deployment/app", "main=edited");
    nextCheck();

    assertThat(container().path("image").asText()).isEqualTo("app:2");
    assertThat(container().path("env").findValuesAsText("value")).containsExactly("a", "b");
    assertSettled(addon);
  }

  @ParameterizedTest
  @EnumSource(names = {"TERRAFORM", "FLUX"})
  void aFieldThatAnotherProgramWroteGoesWithItsValue(Installer installer) {
    publish("1.0.0", DEPLOYMENT);
    install(installer, "container: {workingDir: /old}");
    assertThat(live("Deployment", "app").at("/metadata/managedFields").findValuesAsText("manager"))
        .doesNotContain("helm");
    var addon = ready(addon("adopt: true, values: {container: {workingDir: /old}}"));

    ready(addon.edit("spec: {values: null}"));

    assertThat(container().has("workingDir")).isFalse();
    assertSettled(addon);
  }

  @Test
  void aKindThatIsNoLongerServedHoldsUpNoUpgradeAndNoRemoval() {
    var thing = "{apiVersion: example.com/v1, kind: Thing, metadata: {name: one}}";
    publish("1.0.0", DEPLOYMENT, thing);
    publish("1.1.0", DEPLOYMENT);
    var crd = target.apply(CRD);
    var addon = ready(addon(""));
    crd.delete();
    awaitGone(crd);
    ready(addon.edit("spec: {chart: {version: 1.1.0}}"));

    target.apply(CRD);
    ready(addon.edit("spec: {chart: {version: 1.0.0}}"));
    crd.delete();
    awaitGone(crd);
    addon.delete();
    awaitGone(addon);

    assertThat(revisions()).isEmpty();
    assertThat(live("Deployment", "app").exists()).isFalse();
  }

  @Test
  void aHookThatFailsIsRunOnceAndNamed() {
    publish("1.0.0", DEPLOYMENT, HOOK);
    try (var jobs = new Jobs(target, Duration.ZERO)) {
      var addon = addon("values: {job: 'job:broken'}");
      assertThat(awaitReason(addon, "HelmFailed").getMessage()).contains("migrate");
      nextCheck();
      assertThat(jobs.started()).hasSize(1);

      ready(addon.edit("spec: {values: {job: 'job:1'}}"));
      assertThat(operator().helmRuns().getLast())
          .as("so that the install's own hooks run")
          .startsWith("install");
      assertThat(
              awaitReason(addon.edit("spec: {values: {job: 'again:broken'}}"), "RolledBack")
                  .getMessage())
          .contains("migrate");
      nextCheck();
      assertThat(jobs.started()).hasSize(3);
    }
  }

  @Test
  @EndToEnd
  @NoSharedOperator
  void aHookMayOutlastHelmsOwnDeadline() {
    publish("1.0.0", DEPLOYMENT, HOOK);
    operator().stop();
    try (var jobs = new Jobs(target, Duration.ofSeconds(9));
        var _ = sandbox.newOperator("hasty", Map.of("CORAL_HELM_DEADLINE", "7s")).start()) {
      ready(addon(""));
      assertThat(jobs.started()).containsExactly("migrate");
      assertThat(revisions()).containsExactly("deployed");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerNameInAKubeconfigIsWhatItsCertificateMustHave(boolean ofArgo) {
    publish("1.0.0", ECHO);
    var server = target.alsoServeWithCertificateFor("api.internal.example");
    var ca = Base64.getEncoder().encodeToString(target.caPem().getBytes(UTF_8));
    secret(
        "kubeconfig",
        ofArgo
            ? Map.of(
                "server",
                server.toString(),
                "name",
                "prod",
                "config",
                Json.tree(
                        Map.of(
                            "bearerToken",
                            target.adminToken(),
                            "tlsClientConfig",
                            Map.of("serverName", "api.internal.example", "caData", ca)))
                    .toString())
            : Map.of(
                "value",
                target
                    .adminKubeconfig()
                    .replace(target.endpoint().toString(), server.toString())
                    .replaceFirst(
                        "( *)certificate-authority-data",
                        "$1tls-server-name: api.internal.example\n$0")));

    ready(addon(""));

    assertThat(live("ConfigMap", "echo").exists()).isTrue();
  }

  @Test
  void anotherSourceOrACorrectedChartIsAnUpgrade() {
    var says = "{apiVersion: v1, kind: ConfigMap, metadata: {name: says}, data: {text: %s}}";
    publish("1.0.0", says.formatted("first"));
    var addon = ready(addon(""));

    repository = sandbox.registry().newRepository();
    publish("1.0.0", says.formatted("mirrored"));
    ready(addon(""));
    assertThat(live("ConfigMap", "says").at("/data/text").asText()).isEqualTo("mirrored");

    publish("1.0.0", says.formatted("mirrored"));
    reconcile(addon);
    publish("1.0.0", says.formatted("corrected"));
    assertSettled(addon);
    assertThat(revisions()).hasSize(2);

    reconcile(addon);
    assertThat(live("ConfigMap", "says").at("/data/text").asText()).isEqualTo("corrected");
    assertSettled(addon);
  }

  @Test
  void aFailedPullGivesItsTrueCauseAndIsTriedAgain() {
    publish("1.0.0", ECHO);
    KubeObject addon;
    try (var _ = traffic.on(repository::received).answer(Response.empty(401))) {
      addon = addon("");
      assertThat(awaitReason(addon, "ChartAccessDenied").getMessage()).contains("pullSecretRef");
    }
    try (var _ = traffic.on(repository::received).disconnect()) {
      awaitReason(addon, "ChartUnavailable");
    }
    ready(addon);
  }

  @Test
  void anotherHelmThatInstallsAtTheSameMomentIsNotBlamedOnTheChart() {
    publish("1.0.0", ECHO);

    traffic
        .on(call -> target.received(call) && call.operation().equals("POST secrets"))
        .times(1)
        .before(() -> install(Installer.HELM_4, ""));

    var addon = ready(addon("adopt: true"));

    assertThat(addon.events()).noneMatch(event -> event.getReason().equals("HelmFailed"));
    assertThat(revisions()).containsExactly("deployed");
  }

  @Test
  void anUninstallThatACrashCutShortIsFinishedAtOnce() {
    publish("1.0.0", DEPLOYMENT, ECHO);
    var addon = ready(addon(""));
    var crash =
        traffic
            .on(call -> call.operation().equals("DELETE deployments"))
            .times(1)
            .after(operator()::kill);
    addon.delete();
    await("the crash", () -> crash.hits() == 1);

    operator().start();
    awaitGone(addon);

    assertThat(operator().log()).doesNotContain("Someone else");
    assertThat(revisions()).isEmpty();
    assertThat(live("ConfigMap", "echo").exists()).isFalse();
  }

  @Test
  void aChangeOfStrategyDropsTheOldOnesDefaults() {
    publish("1.0.0", DEPLOYMENT);
    publish("1.1.0", DEPLOYMENT.replace("replicas: 1", "strategy: {type: Recreate}"));
    var addon = ready(addon(""));

    awaitReason(addon.edit("spec: {mode: Plan, chart: {version: 1.1.0}}"), "ChangesPending");
    ready(addon.edit("spec: {mode: Apply}"));
    live("Deployment", "app").edit("spec: {strategy: {type: RollingUpdate}}");
    nextCheck();

    assertThat(live("Deployment", "app").at("/spec/strategy"))
        .hasToString("{\"type\":\"Recreate\"}");
  }

  @Test
  void aFirstInstallThatKeepsFailingKeepsFewRecords() {
    publish("1.0.0", DEPLOYMENT);
    awaitReason(addon("interval: 1m, values: {pod: {restartPolicy: Sometimes}}"), "HelmFailed");

    letPass(Duration.ofMinutes(11));

    assertThat(revisions()).hasSizeBetween(2, 10);
  }

  @Test
  void aCrdThatIsThereAlreadyIsNotOverwrittenByAnInstall() {
    var crd = target.apply(CRD.replace("type: object", "type: object, description: newer"));
    repository.add(
        sandbox
            .registry()
            .pack("app", "1.0.0", Map.of("crds/thing.yaml", CRD, "templates/echo.yaml", ECHO)));

    ready(addon(""));

    assertThat(crd.get().findValuesAsText("description")).containsExactly("newer");
  }

  @Test
  void anObjectStaysOnRecordThroughAnUpgradeThatFailsForWantOfItsKind() {
    publish("1.0.0", ECHO, "{apiVersion: example.com/v1, kind: Thing, metadata: {name: one}}");
    var crd = target.apply(CRD);
    var addon = ready(addon(""));
    crd.delete();
    awaitGone(crd);
    awaitReason(addon.edit("spec: {values: {a: 1}}"), "ClusterRejected");

    ready(addon.edit("spec: {values: null}"));
    target.apply(CRD);
    target.kubectl("wait", "--for=condition=Established", "crd/things.example.com");
    nextCheck();

    assertThat(target.object("example.com/v1", "Thing", "default", "one").exists()).isTrue();
  }
}
