package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class AgentValuesTest extends AgentTest {
  private static final String FROM =
      "valuesFrom: [{kind: ConfigMap, name: shared}, {kind: Secret, name: private, key: extra}]";

  private void configMap(String yaml) {
    var data = Yaml.JSON.createObjectNode().put("values.yaml", yaml);
    apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: %s}".formatted(data));
  }

  @Test
  void laterSourcesWinAndAChangeIsActedOnAtOnce() {
    var cluster = cluster("prod", "agent: {values: {agentEnv: {C: inline}}, %s}".formatted(FROM));
    assertThat(awaitReason(cluster, "ConfigMapNotFound").getMessage())
        .contains(namespace + "/shared");

    configMap(
        "base: &base {A: map, B: map}\nagentEnv: {<<: *base, C: map, AT: 12:30, DAY: 2027-01-02}");
    assertThat(awaitReason(cluster, "SecretNotFound").getMessage())
        .contains(namespace + "/private");
    secret(
        "private", Map.of("extra", "\uFEFFagentEnv:\r\n  B: from-secret\r\n  C: from-secret\r\n"));
    awaitReady(cluster);
    var env = inAgentNamespace("ConfigMap", "zoorik-agent-env");
    assertThat(env.at("/data").toString())
        .isEqualTo(
            "{\"A\":\"map\",\"AT\":\"12:30\",\"B\":\"from-secret\",\"C\":\"inline\",\"DAY\":\"2027-01-02\"}");

    secret("private", Map.of("extra", "agentEnv: {B: rotated}"));
    await("the Secret's new value", () -> env.at("/data/B").asText().equals("rotated"));
    configMap("agentEnv: {A: edited}");
    await("the ConfigMap's new value", () -> env.at("/data/A").asText().equals("edited"));
    assertThat(env.at("/data").has("AT")).isFalse();
  }

  @Test
  void textStaysText() {
    var texts = Yaml.JSON.createObjectNode();
    List.of(
            "a,b=c\\d",
            "{{ .Release.Name }}",
            "yes",
            "007",
            "1e3",
            "null",
            "$(id) `id`",
            "two\nlines\n",
            "--set x=y",
            "珊瑚 🪸",
            "---\nx: y")
        .forEach(text -> texts.put("K" + texts.size(), text));
    texts.put("on", "a key that looks like a boolean");
    var cluster = readyCluster("agent: {values: {texts: %s}}".formatted(texts));

    assertThat(helmValues().path("texts")).isEqualTo(texts);
    reconcile(cluster);
    assertThat(revisions()).hasSize(1);
  }

  @Test
  void valuesThatTheOperatorOwnsAreRefused() {
    var cluster =
        cluster("prod", "agent: {values: {connectToken: {value: x}, controlPlaneUrl: y}}");

    assertThat(awaitReason(cluster, "InvalidValues").getMessage())
        .contains("controlPlaneUrl", "connectToken");
    assertThat(revisions()).isEmpty();
  }

  @Test
  void secretValuesAreNeverShown() {
    var canary = "canary-" + UUID.randomUUID();
    configMap("{}");
    secret("private", Map.of("extra", "agentEnv:\n  KEY: %s: [\n".formatted(canary)));
    var cluster = cluster("prod", "agent: {%s}".formatted(FROM));
    assertThat(awaitReason(cluster, "InvalidValues").getMessage())
        .contains("Secret " + namespace + "/private", "line 2");
    assertThat(everythingShown(cluster)).doesNotContain(canary);

    secret("private", Map.of("extra", "failWith: 'a \"%s\"'".formatted(canary)));
    assertThat(awaitReason(cluster, "HelmFailed").getMessage()).contains("is not acceptable");
    awaitEvent(cluster, "HelmFailed", "is not acceptable");
    assertThat(everythingShown(cluster)).doesNotContain(canary);

    secret("private", Map.of("extra", "agentEnv: {KEY: %s}".formatted(canary)));
    awaitReady(cluster);
    inAgentNamespace("ConfigMap", "zoorik-agent-env")
        .edit("data: {KEY: %s-by-hand}".formatted(canary));
    reconcile(cluster);
    awaitEvent(cluster, "DriftRepaired", "data.KEY");

    // The old value is in Helm's record alone by now.
    cluster.edit("spec: {mode: Plan, agent: {valuesFrom: [], values: {agentEnv: {KEY: public}}}}");
    awaitReason(cluster, "ChangesPending");
    assertThat(cluster.at("/status/plan/0/fields").toString())
        .contains("values.agentEnv.KEY", "(hidden)", "public");
    assertThat(everythingShown(cluster))
        .doesNotContain(canary, token, target.adminToken(), target.agentCredential().orElseThrow());
  }
}
