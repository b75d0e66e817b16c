package io.coraloperator.scenario.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Values mean what they mean to helm, and only a change of meaning is an upgrade. */
class ReleaseValuesTest extends ChartTest {
  private static final String FROM_FILE = "valuesFrom: [{kind: ConfigMap, name: values}]";

  @Test
  void oddScalarsAreReadAsHelmReadsThemAndThenStaySettled() {
    var text =
        "\uFEFFhash: 1234e567\r\nlong: 123456789012345678901234\r\ntabbed:\tvalue\r\nzero: -0.0\r\nmode: 0644\r\ny: n\r\nday: 2027-01-04\r\nclock: 1:30\r\nbase: &b {a: 1}\r\nmerged: {<<: *b, c: 1_000}\r\ntwice: 1\r\ntwice: 2\r\n";
    publish("1.0.0", ECHO);
    valuesFile(text);

    var addon = ready(addon(FROM_FILE));

    var byHelm =
        target.helm(
            "template",
            "app",
            repository.ociUrl() + "/app",
            "--version=1.0.0",
            "--values=" + sandbox.workspace().write("odd.yaml", text));
    assertThat(live("ConfigMap", "echo").at("/data"))
        .isEqualTo(
            KubeObject.documents(byHelm.substring(byHelm.indexOf("---"))).getLast().path("data"));
    assertSettled(addon);

    valuesFile("# A comment\n" + text.substring(1).replace("\r", "").replace("a: 1", "a:   1"));
    nextCheck();
    assertThat(revisions()).hasSize(1);
    assertSettled(addon);
  }

  @Test
  void anEmptyMappingIsAChange() {
    publish("1.0.0", ECHO);
    var addon = ready(addon("values: {a: 1}"));

    ready(addon.edit("spec: {values: {debug: {}}}"));
    assertThat(live("ConfigMap", "echo").at("/data/values").asText()).contains("debug");
    ready(addon.edit("spec: {values: {debug: null}}"));

    assertThat(live("ConfigMap", "echo").at("/data/values").asText()).doesNotContain("debug");
    assertThat(revisions()).hasSize(3);
  }

  /** As docs/releases.md advises. */
  @Test
  void aNullInAFileDropsADefaultOfTheChart() {
    repository.add(
        sandbox
            .registry()
            .pack(
                "app",
                "1.0.0",
                Map.of(
                    "values.yaml",
                    "pod: {nodeSelector: {pool: system, os: linux}}",
                    "templates/app.yaml",
                    DEPLOYMENT)));
    valuesFile("");
    var addon = ready(addon(FROM_FILE));

    valuesFile("pod: {nodeSelector: {pool: null}}");
    nextCheck();

    assertThat(live("Deployment", "app").at("/spec/template/spec/nodeSelector"))
        .hasToString("{\"os\":\"linux\"}");
    assertSettled(addon);
  }

  @Test
  void aFileThatHelmRefusesIsNamedWithoutItsTextAndRepairGoesOn() {
    publish("1.0.0", ECHO);
    secret("values", Map.of("values.yaml", "password: first-canary"));
    var addon = ready(addon("valuesFrom: [{kind: Secret, name: values}]"));

    secret("values", Map.of("values.yaml", "a: 1\npassword: second-canary: x"));
    assertThat(awaitReason(addon, "InvalidValues").getMessage())
        .contains("Secret " + namespace + "/values", "line 2");
    live("ConfigMap", "echo").delete();
    nextCheck();

    assertThat(live("ConfigMap", "echo").at("/data/values").asText()).contains("first-canary");
    assertThat(addon.status() + operator().log() + addon.events() + operator().helmRuns())
        .doesNotContain("canary");
  }

  @Test
  void aSecretValueOfAnAdoptedReleaseStaysHiddenInARepair() {
    var text = "container: {workingDir: /the-canary}";
    publish("1.0.0", DEPLOYMENT);
    install(Installer.HELM_3, text);
    secret("values", Map.of("values.yaml", text));
    var addon = ready(addon("adopt: true, valuesFrom: [{kind: Secret, name: values}]"));

    target.kubectl(
        "patch",
        "deployment",
        "app",
        "--type=json",
        "-p",
        "[{\"op\":\"remove\",\"path\":\"/spec/template/spec/containers/0/workingDir\"}]");
    nextCheck();

    assertThat(operator().log() + addon.events()).contains("workingDir").doesNotContain("canary");
  }
}
