package io.coraloperator.scenario.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Drift is what the API server would change if an object were applied again. */
class ReleaseDriftTest extends ChartTest {
  private static final String SERVICE =
      "{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{name: web, port: {{ .Values.port | default 80 }} }]}}";
  private static final String HPA =
      "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}, maxReplicas: 9, metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 0.5Gi}}}, {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1000m}}}]}}";

  @Test
  void aRemovedFalseIsPutBack() {
    publish("1.0.0", DEPLOYMENT);
    var addon =
        ready(addon("values: {container: {securityContext: {allowPrivilegeEscalation: false}}}"));

    patch(
        "deployment",
        "remove",
        "/spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation",
        "null");
    nextCheck();

    assertThat(container().at("/securityContext/allowPrivilegeEscalation")).hasToString("false");
    assertThat(addon.events())
        .anyMatch(
            event ->
                event.getReason().equals("DriftRepaired")
                    && event.getMessage().contains("allowPrivilegeEscalation"));
    assertSettled(addon);
  }

  @Test
  void anEditedPortIsPutBackAndHoldsUpNoUpgrade() {
    publish("1.0.0", SERVICE);
    var addon = ready(addon(""));

    patch("service", "replace", "/spec/ports/0/port", "81");
    nextCheck();
    assertThat(ports()).containsExactly("80");

    patch("service", "replace", "/spec/ports/0/port", "82");
    ready(addon.edit("spec: {values: {port: 8080}}"));
    assertThat(ports()).containsExactly("8080");
    assertSettled(addon);
  }

  @Test
  void anObjectThatCannotBePutBackHoldsUpNoOther() {
    publish("1.0.0", ECHO, DEPLOYMENT);
    var addon = ready(addon(""));

    live("ConfigMap", "echo").edit("{immutable: true, data: {values: edited}}");
    live("Deployment", "app").delete();
    nextCheck();

    assertThat(awaitStalled(addon).getMessage()).contains("ConfigMap default/echo", "ignoreDrift");
    assertThat(live("Deployment", "app").exists()).isTrue();
    live("ConfigMap", "echo").delete();
    ready(addon);
  }

  @Test
  void spellingsAndAnAutoscalersReplicasAreNoDrift() {
    publish("1.0.0", DEPLOYMENT, HPA);
    var addon = ready(addon(""));

    target.kubectl("scale", "deployment/app", "--replicas=3");
    assertSettled(addon);

    target.kubectl("set", "image", "deployment/app", "main=edited");
    nextCheck();
    assertThat(container().path("image").asText()).isEqualTo("app:1");
    assertThat(live("Deployment", "app").at("/spec/replicas").asInt()).isEqualTo(3);
  }

  @Test
  void whatAdmissionRewritesIsNoDrift() {
    target.apply(
        """
      apiVersion: admissionregistration.k8s.io/v1beta1
      kind: MutatingAdmissionPolicy
      metadata: {name: mirror}
      spec:
        reinvocationPolicy: Never
        matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]}
        matchConditions: [{name: outside, expression: "!object.spec.template.spec.containers[0].image.startsWith('mirror/')"}]
        mutations:
          - patchType: JSONPatch
            jsonPatch: {expression: "[JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'mirror/' + object.spec.template.spec.containers[0].image}]"}
      ---
      {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: mirror}, spec: {policyName: mirror}}
      """);
    Awaitility.await("the policy to be in force")
        .ignoreExceptions()
        .until(
            () ->
                target
                    .kubectl(
                        "create", "deployment", "probe", "--image=x", "--dry-run=server", "-o=json")
                    .contains("mirror/x"));
    publish("1.0.0", DEPLOYMENT);

    assertSettled(addon(""));

    assertThat(container().path("image").asText()).isEqualTo("mirror/app:1");
  }

  @Test
  void ignoredObjectsAndPathsAreLeftToOthers() {
    publish("1.0.0", DEPLOYMENT, ECHO);
    var addon =
        ready(
            addon(
                "values: {container: {workingDir: /app}}, ignoreDrift: [{kind: configmap, name: 'ec*'}, {kind: Deployment, paths: [/spec/template/spec/containers/main/image]}]"));

    live("ConfigMap", "echo").delete();
    target.kubectl("set", "image", "deployment/app", "main=theirs");
    assertSettled(addon);

    patch("deployment", "replace", "/spec/template/spec/containers/0/workingDir", "\"/edited\"");
    nextCheck();
    assertThat(container().path("workingDir").asText()).isEqualTo("/app");
    assertThat(container().path("image").asText()).isEqualTo("theirs");
  }

  private void patch(String kind, String operation, String path, String value) {
    target.kubectl(
        "patch",
        kind,
        "app",
        "--type=json",
        "-p",
        "[{\"op\":\"%s\",\"path\":\"%s\",\"value\":%s}]".formatted(operation, path, value));
  }

  private List<String> ports() {
    return live("Service", "app").at("/spec/ports").findValuesAsText("port");
  }
}
