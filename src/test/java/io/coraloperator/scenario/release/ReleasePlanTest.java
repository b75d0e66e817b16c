package io.coraloperator.scenario.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost.Principal;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A plan renders the chart, and fails where Apply would. */
class ReleasePlanTest extends ChartTest {
  private static final String SECRET =
      "{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {password: '{{ .Values.password }}'}}";

  @Test
  void listsTheObjectsAndFieldsThatWouldChangeWithoutSecrets() {
    publish("1.0.0", DEPLOYMENT, SECRET, ECHO);
    publish(
        "1.1.0",
        DEPLOYMENT,
        SECRET,
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}");
    secret("values", Map.of("values.yaml", "password: first-canary"));
    var addon =
        addon(
            "mode: Plan, valuesFrom: [{kind: Secret, name: values}], values: {container: {workingDir: /old}}");
    awaitReason(addon, "ChangesPending");
    assertThat(plannedObjects(addon))
        .containsExactlyInAnyOrder(
            "Create Deployment default/app",
            "Create Secret default/app",
            "Create ConfigMap default/echo");
    ready(addon.edit("spec: {mode: Apply}"));

    var mark = traffic.mark();
    ready(addon.edit("spec: {mode: Plan}"));
    secret("values", Map.of("values.yaml", "password: second-canary"));
    awaitReason(
        addon.edit("spec: {chart: {version: 1.1.0}, values: {image: 'app:2', container: null}}"),
        "ChangesPending");

    assertThat(plannedObjects(addon))
        .containsExactlyInAnyOrder(
            "Update Deployment default/app",
            "Update Secret default/app",
            "Delete ConfigMap default/echo",
            "Create ServiceAccount default/app");
    assertThat(addon.at("/status/plan").findValuesAsText("path"))
        .contains(
            "spec.template.spec.containers[main].image",
            "spec.template.spec.containers[main].workingDir",
            "data.password");
    assertThat(addon.status().toString())
        .contains("app:2")
        .doesNotContain(
            "canary", Base64.getEncoder().encodeToString("second-canary".getBytes(UTF_8)));
    var runs = operator().helmRuns();
    nextCheck();
    assertThat(operator().helmRuns()).isEqualTo(runs);
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void failsOnWhatTheChartOrTheApiServerWouldRefuse() {
    publish(
        "1.0.0",
        DEPLOYMENT,
        "{{ if .Values.bad }}{{ fail \"bad is not supported\" }}{{ end }}",
        "{{ if .Values.thing }}{apiVersion: example.com/v1, kind: Thing, metadata: {name: one}}{{ end }}");
    var addon = addon("mode: Plan, release: {namespace: not-there-yet}, values: {bad: true}");
    assertThat(awaitReason(addon, "HelmFailed").getMessage()).contains("bad is not supported");

    addon.edit("spec: {values: {bad: null, pod: {restartPolicy: Sometimes}}}");
    assertThat(awaitReason(addon, "HelmFailed").getMessage())
        .contains("Deployment app", "Sometimes");

    addon.edit("spec: {values: {pod: null, thing: true}}");
    assertThat(awaitStalled(addon).getMessage()).contains("Thing");
    assertThat(revisions()).isEmpty();
  }

  @Test
  void withNoRightToADryRunItSaysThatFieldsWereNotChecked() {
    publish("1.0.0", DEPLOYMENT, ECHO);
    var addon = ready(addon(""));
    ready(addon.edit("spec: {mode: Plan}"));
    target.kubectl("create", "clusterrole", "reader", "--verb=get,list", "--resource=*.*");
    target.kubectl(
        "create", "clusterrolebinding", "reader", "--clusterrole=reader", "--user=reader");
    secret(
        "kubeconfig",
        Map.of(
            "value",
            target.kubeconfig("token: " + target.issueToken(new Principal("reader", false)))));

    target.kubectl("set", "image", "deployment/app", "main=edited");
    live("ConfigMap", "echo").delete();
    nextCheck();

    assertThat(awaitReason(addon, "ChangesPending").getMessage()).contains("not checked");
    assertThat(plan(addon)).containsExactly("Create ConfigMap default/echo");
  }

  @Test
  void failsOnDroppingAFieldThatCannotChange() {
    publish("1.0.0", DEPLOYMENT.replace("{app: app}", "{app: app, tier: web}"));
    publish("1.1.0", DEPLOYMENT);

    var addon = ready(addon("")).edit("spec: {mode: Plan, chart: {version: 1.1.0}}");

    assertThat(awaitReason(addon, "HelmFailed").getMessage()).contains("selector", "immutable");
  }
}
