package io.coraloperator.scenario.handback;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.Polling;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import org.awaitility.Awaitility;

/** Short ways to put an agent's traces into a target. In their YAML, Z/ is Coral's prefix. */
record Cluster(Target target) {

  /** Applies the YAML as the given field manager. A status in it is written too. */
  void put(String manager, String yaml) {
    for (var document : KubeObject.documents(yaml.replace("Z/", "coral.zoorik.com/"))) {
      var status = ((ObjectNode) document).remove("status");
      var object = target.applyAs(manager, document.toString());
      if (status != null) {
        object.editStatus(Json.object().set("status", status).toString());
      }
    }
  }

  void put(String yaml) {
    put("kubectl", yaml);
  }

  void workload(String kind, String name, int replicas, String annotations) {
    put(
        """
        apiVersion: apps/v1
        kind: %1$s
        metadata: {name: %2$s, annotations: %4$s}
        spec:
          replicas: %3$d
          selector: {matchLabels: {app: %2$s}}
          template:
            metadata: {labels: {app: %2$s}}
            spec: {containers: [{name: app, image: %2$s}]}
        """
            .formatted(kind, name, replicas, annotations));
  }

  /** Defines another project's kind, with no schema but with a scale. */
  void define(String group, String version, String kind, String plural, String scope) {
    put(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: %4$s.%1$s
          annotations: {api-approved.kubernetes.io: unapproved}
        spec:
          group: %1$s
          scope: %5$s
          names: {kind: %3$s, plural: %4$s}
          versions:
          - name: %2$s
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            subresources:
              status: {}
              scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
        """
            .formatted(group, version, kind, plural, scope));
    Awaitility.await()
        .ignoreExceptions()
        .pollInterval(Polling.SLOWING)
        .atMost(Duration.ofMinutes(1))
        .until(() -> !get(group + "/" + version, kind, "none").exists());
  }

  KubeObject get(String apiVersion, String kind, String name) {
    return target.object(apiVersion, kind, "default", name);
  }

  KubeObject deployment(String name) {
    return get("apps/v1", "Deployment", name);
  }

  KubeObject hpa(String name) {
    return get("autoscaling/v2", "HorizontalPodAutoscaler", name);
  }

  static int replicas(KubeObject workload) {
    return workload.at("/spec/replicas").asInt(-1);
  }

  static JsonNode yaml(String yaml) {
    return KubeObject.documents(yaml).getFirst();
  }

  static void assertUnmarked(KubeObject object) {
    var json = object.get();
    assertThat(
            ""
                + json.at("/metadata/labels")
                + json.at("/metadata/annotations")
                + json.at("/spec/taints"))
        .as("the marks on %s", object)
        .doesNotContain("zoorik");
  }
}
