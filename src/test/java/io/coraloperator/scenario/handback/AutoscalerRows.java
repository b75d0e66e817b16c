package io.coraloperator.scenario.handback;

import static io.coraloperator.scenario.handback.Cluster.assertUnmarked;
import static io.coraloperator.scenario.handback.Cluster.replicas;
import static io.coraloperator.scenario.handback.Cluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** What the agent does to the cluster autoscaler, HPAs, KEDA and VPAs. */
enum AutoscalerRows implements Row {
  AUTOSCALER_SWITCH {
    @Override
    public void arrange(Cluster cluster) {
      cluster.workload("Deployment", "autoscaler", 0, "{Z/replicas-before-karpenter: ' 2 '}");
      cluster.workload("Deployment", "restarted", 1, "{Z/replicas-before-karpenter: '3'}");
      cluster.workload("Deployment", "garbled", 0, "{Z/replicas-before-karpenter: two}");
      cluster.put(
          """
          apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingAdmissionPolicy
          metadata: {name: zoorik-no-cluster-autoscaler}
          spec:
            matchConstraints:
              resourceRules:
              - {apiGroups: [apps], apiVersions: ['*'], resources: [deployments], operations: [UPDATE]}
            validations:
            - {expression: "object.metadata.name != 'autoscaler' || object.spec.replicas == 0", reason: Forbidden}
          ---
          apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingAdmissionPolicyBinding
          metadata: {name: zoorik-no-cluster-autoscaler}
          spec: {policyName: zoorik-no-cluster-autoscaler, validationActions: [Deny]}
          """);
      Awaitility.await("the policy to be enforced")
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThatThrownBy(
                          () ->
                              cluster
                                  .target()
                                  .kubectl(
                                      "patch",
                                      "deployment/autoscaler",
                                      "--dry-run=server",
                                      "-p",
                                      "{\"spec\":{\"replicas\":1}}"))
                      .hasMessageContaining("zoorik-no-cluster-autoscaler"));
    }

    @Override
    public void verify(Cluster cluster) {
      Map.of("autoscaler", 2, "restarted", 1, "garbled", 0)
          .forEach(
              (name, expected) -> {
                assertThat(replicas(cluster.deployment(name))).as(name).isEqualTo(expected);
                assertUnmarked(cluster.deployment(name));
              });
      assertThat(
              cluster
                  .target()
                  .kubectl("get", "validatingadmissionpolicies,validatingadmissionpolicybindings"))
          .isEmpty();
    }
  },

  FLOORS {
    @Override
    public void arrange(Cluster cluster) {
      var raised =
          "{annotations: {Z/rebalancing-floor: '{\"minBefore\":2,\"maxBefore\":4,\"floor\":5}'}}";
      hpa(cluster, "raised", raised, 5, 5);
      hpa(cluster, "retuned", raised, 5, 9);
      hpa(
          cluster,
          "no-min",
          "{annotations: {Z/rebalancing-floor: '{\"maxBefore\":8,\"floor\":3}'}}",
          3,
          8);
      hpa(cluster, "bad-floor", "{annotations: {Z/rebalancing-floor: '{\"floor\":'}}", 3, 8);
      hpa(cluster, "keda-label", raised, 5, 5)
          .edit("metadata: {labels: {scaledobject.keda.sh/name: queue}}");
      hpa(cluster, "keda-owner", raised, 5, 5)
          .edit(
              "metadata: {ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: q, uid: u}]}");
      cluster.define("keda.sh", "v1alpha1", "ScaledObject", "scaledobjects", "Namespaced");
      cluster.put(
          """
          apiVersion: keda.sh/v1alpha1
          kind: ScaledObject
          metadata: {name: default-max, annotations: {Z/rebalancing-floor: '{"maxBefore":100,"floor":3}'}}
          spec: {minReplicaCount: 3}
          ---
          apiVersion: keda.sh/v1alpha1
          kind: ScaledObject
          metadata: {name: lifted, annotations: {Z/rebalancing-floor: '{"minBefore":0,"maxBefore":2,"floor":3}'}}
          spec: {minReplicaCount: 3, maxReplicaCount: 3}
          """);
    }

    @Override
    public void verify(Cluster cluster) {
      assertBounds(cluster, "raised", 2, 4);
      assertBounds(cluster, "retuned", 5, 9);
      assertBounds(cluster, "no-min", 1, 8);
      assertBounds(cluster, "bad-floor", 3, 8);
      for (var name : List.of("keda-label", "keda-owner")) {
        assertThat(cluster.hpa(name).at("/spec/minReplicas").asInt()).as(name).isEqualTo(5);
      }
      Map.of("default-max", "{}", "lifted", "{minReplicaCount: 0, maxReplicaCount: 2}")
          .forEach(
              (name, spec) -> {
                var object = cluster.get("keda.sh/v1alpha1", "ScaledObject", name);
                assertThat(object.at("/spec")).as(name).isEqualTo(yaml(spec));
                assertUnmarked(object);
              });
    }
  },

  CREATED_HPAS {
    @Override
    public void arrange(Cluster cluster) {
      var created = "{annotations: {Z/hpa-created: 'true', Z/replicas-before-hpa: '3'}}";
      Map.of("shrunk", 1, "grown", 4, "busy", 2, "idle", 0)
          .forEach(
              (name, replicas) -> {
                cluster.workload("Deployment", name, replicas, "{}");
                hpa(cluster, name, created, 1, 10);
              });
      cluster.hpa("busy").editStatus("status: {currentReplicas: 5, desiredReplicas: 5}");
      hpa(cluster, "no-workload", created, 1, 10);
    }

    @Override
    public void verify(Cluster cluster) {
      Map.of("shrunk", 3, "grown", 4, "busy", 5, "idle", 0)
          .forEach(
              (name, expected) -> {
                assertThat(replicas(cluster.deployment(name))).as(name).isEqualTo(expected);
                assertThat(cluster.hpa(name).exists()).as(name).isFalse();
              });
      assertThat(cluster.hpa("no-workload").exists()).isFalse();
    }
  },

  OTHER_HPAS {
    @Override
    public void arrange(Cluster cluster) {
      hpa(
          cluster,
          "taken",
          """
          labels: {Z/hpa-managed: 'true'}
          annotations:
            Z/hpa-revert-configuration: '{"minReplicas":2,"maxReplicas":6}'
            Z/hpa-release-started-at: then
            Z/hpa-applied-spec: '{}'
            Z/replicas-before-hpa: '2'
            Z/hpa-created: ''
            Z/rebalancing-floor: '{"minBefore":3,"maxBefore":20,"floor":4}'
          """,
          4,
          20);
      hpa(
          cluster,
          "had-no-min",
          "{annotations: {Z/hpa-revert-configuration: '{\"maxReplicas\":6}'}}",
          4,
          20);
      hpa(
          cluster,
          "impossible",
          "{annotations: {Z/hpa-revert-configuration: '{\"minReplicas\":7,\"maxReplicas\":6}', Z/hpa-conversion-original: '['}}",
          4,
          20);
      var converted = "{annotations: {Z/hpa-conversion-original: '%s'}}".formatted(metrics("cpu"));
      for (var name : List.of("converted", "overridden")) {
        hpa(cluster, name, converted, 1, 5)
            .editAs("zoorik-hpa", "spec: {metrics: %s}".formatted(metrics("memory")));
      }
      cluster
          .hpa("overridden")
          .editAs("argocd", "spec: {metrics: %s}".formatted(metrics("storage")));
      hpa(cluster, "unmarked", "{}", 2, 3);
    }

    @Override
    public void verify(Cluster cluster) {
      assertBounds(cluster, "taken", 2, 6);
      assertBounds(cluster, "had-no-min", 1, 6);
      assertBounds(cluster, "impossible", 4, 20);
      assertBounds(cluster, "unmarked", 2, 3);
      Map.of("converted", "cpu", "overridden", "storage")
          .forEach(
              (name, resource) -> {
                assertThat(cluster.hpa(name).at("/spec/metrics"))
                    .as(name)
                    .isEqualTo(Json.parse(metrics(resource)));
                assertUnmarked(cluster.hpa(name));
              });
    }
  },

  VPAS {
    @Override
    public void arrange(Cluster cluster) {
      cluster.define(
          "autoscaling.k8s.io",
          "v1",
          "VerticalPodAutoscaler",
          "verticalpodautoscalers",
          "Namespaced");
      var had = "{Z/vpa-taken-over-at: then, Z/vpa-original-update-policy: '%s'}";
      var off = "{updateMode: 'Off'}";
      vpa(cluster, "zoorik-vpa", "had-mode", had.formatted("{\"updateMode\":\"Recreate\"}"), off);
      vpa(cluster, "zoorik-vpa", "had-no-policy", had.formatted("null"), off);
      vpa(cluster, "zoorik-vpa", "had-no-mode", had.formatted("{}"), off);
      vpa(
          cluster,
          "zoorik-vpa",
          "gained-field",
          had.formatted("null"),
          "{updateMode: 'Off', minReplicas: 2}");
      vpa(cluster, "kubectl", "switched-on", had.formatted("null"), "{updateMode: Initial}");
      vpa(cluster, "zoorik-vpa", "no-record", "{Z/vpa-taken-over-at: then}", off);
      recommend(cluster, vpa(cluster, "zoorik-vpa", "lost-notes", "{}", off));
      recommend(cluster, vpa(cluster, "kubectl", "users-off", "{}", off));
    }

    @Override
    public void verify(Cluster cluster) {
      Map.of(
              "had-mode", "{updatePolicy: {updateMode: Recreate}}",
              "had-no-policy", "{}",
              "had-no-mode", "{updatePolicy: {}}",
              "gained-field", "{updatePolicy: {minReplicas: 2}}",
              "switched-on", "{updatePolicy: {updateMode: Initial}}",
              "no-record", "{updatePolicy: {updateMode: 'Off'}}",
              "lost-notes", "{updatePolicy: {updateMode: Auto}}",
              "users-off", "{updatePolicy: {updateMode: 'Off'}}")
          .forEach(
              (name, spec) -> {
                var vpa = cluster.get("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", name);
                assertThat(vpa.at("/spec")).as(name).isEqualTo(yaml(spec));
                assertUnmarked(vpa);
              });
    }
  };

  /** An HPA for the Deployment of the same name. */
  static KubeObject hpa(Cluster cluster, String name, String metadata, int min, int max) {
    cluster.put(
        """
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: %s
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: '%s'}
          minReplicas: %d
          maxReplicas: %d
        """
            .formatted(((ObjectNode) yaml(metadata)).put("name", name), name, min, max));
    return cluster.hpa(name);
  }

  static void assertBounds(Cluster cluster, String name, int min, int max) {
    var spec = cluster.hpa(name).at("/spec");
    assertThat(List.of(spec.path("minReplicas").asInt(), spec.path("maxReplicas").asInt()))
        .as(name)
        .containsExactly(min, max);
    assertUnmarked(cluster.hpa(name));
  }

  private static String metrics(String resource) {
    return yaml("metrics: [{type: Resource, resource: {name: %s, target: {type: Utilization, averageUtilization: 70}}}]"
            .formatted(resource))
        .path("metrics")
        .toString();
  }

  private static KubeObject vpa(
      Cluster cluster, String manager, String name, String annotations, String policy) {
    cluster.put(
        manager,
        """
        apiVersion: autoscaling.k8s.io/v1
        kind: VerticalPodAutoscaler
        metadata: {name: %s, annotations: %s}
        spec: {updatePolicy: %s}
        """
            .formatted(name, annotations, policy));
    return cluster.get("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", name);
  }

  private static void recommend(Cluster cluster, KubeObject vpa) {
    cluster.put(
        """
        apiVersion: coral.zoorik.com/v1
        kind: Recommendation
        metadata: {name: %s}
        status: {nativeVpa: {uid: %s, originalUpdatePolicy: '{"updateMode":"Auto"}'}}
        """
            .formatted(vpa.name(), vpa.at("/metadata/uid")));
  }
}
