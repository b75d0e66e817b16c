package io.coraloperator.scenario.handback;

import static io.coraloperator.scenario.handback.Cluster.assertUnmarked;
import static io.coraloperator.scenario.handback.Cluster.replicas;
import static io.coraloperator.scenario.handback.Cluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.List;
import java.util.Map;

/** What the agent does to workloads and nodes. */
enum WorkloadRows implements Row {
  ROLLOUT_MARKERS {
    @Override
    public void arrange(Cluster cluster) {
      cluster.workload("Deployment", "surged", 3, "{}");
      cluster.workload("StatefulSet", "store", 2, "{}");
      cluster.workload("StatefulSet", "rescaled", 7, "{}");
      cluster.workload("Deployment", "no-base", 1, "{}");
      pod(cluster, "rescaled-0", "rescaled", "-1000");
      pod(cluster, "rescaled-1", "rescaled", "-5");
      pod(cluster, "bystander", "bystander", "-1000");
      marker(cluster, "Deployment", "surged", 2);
      marker(cluster, "StatefulSet", "store", 1);
      marker(cluster, "StatefulSet", "rescaled", 2);
      marker(cluster, "Deployment", "deleted", 2);
      marker(cluster, "Rollout", "never-installed", 2);
      marker(cluster, "Deployment", "not a name", 2);
      markers(cluster)
          .edit(
              "data: {junk: '{', no-base: '{\"namespace\":\"default\",\"kind\":\"Deployment\",\"name\":\"no-base\"}'}");
    }

    @Override
    public void verify(Cluster cluster) {
      assertThat(replicas(cluster.deployment("surged"))).isEqualTo(2);
      assertThat(replicas(cluster.deployment("no-base"))).isEqualTo(1);
      assertThat(replicas(cluster.get("apps/v1", "StatefulSet", "store"))).isEqualTo(1);
      assertThat(replicas(cluster.get("apps/v1", "StatefulSet", "rescaled"))).isEqualTo(7);
      assertThat(deletionCost(cluster, "rescaled-0")).isEmpty();
      assertThat(deletionCost(cluster, "rescaled-1")).isEqualTo("-5");
      assertThat(deletionCost(cluster, "bystander")).isEqualTo("-1000");
    }
  },

  SURGES {
    @Override
    public void arrange(Cluster cluster) {
      for (var name :
          List.of("requested", "older", "owed", "settled", "by-hpa", "twice", "marked-too")) {
        cluster.workload("Deployment", name, 3, "{}");
      }
      marker(cluster, "Deployment", "marked-too", 2);
      cluster.define("argoproj.io", "v1alpha1", "Rollout", "rollouts", "Namespaced");
      cluster.put(
          """
          apiVersion: argoproj.io/v1alpha1
          kind: Rollout
          metadata: {name: canary}
          spec: {replicas: 5}
          status: {replicas: 5, selector: 'app in (canary),track!=old'}
          """);
      pod(cluster, "canary-0", "canary", "-1000");
      var rows = Json.object().putArray("rows");
      for (var row :
          List.of(
              "{workloadName: requested, state: SCALE_REQUESTED, surgeBase: 2, replicasBefore: 9}",
              "{workloadName: requested, state: SCALED_UP, surgeBase: 2}",
              "{workloadName: older, state: SCALED_UP, replicasBefore: 2}",
              "{workloadName: owed, state: EVICTED, surgeOwed: 3}",
              "{workloadName: settled, state: DONE, surgeOwed: 0, surgeBase: 2}",
              "{workloadName: by-hpa, state: SCALED_UP, surgeBase: 2, scaleTarget: HPA_FLOOR}",
              "{workloadName: twice, state: SCALED_UP, surgeBase: 1}",
              "{workloadName: twice, state: SCALED_UP, surgeBase: 2}",
              "{workloadName: marked-too, state: SCALED_UP, surgeBase: 2}",
              "{workloadName: canary, workloadKind: Rollout, scaleTarget: ROLLOUT_SCALE, state: SCALED_UP, surgeBase: 4}")) {
        rows.addObject()
            .put("namespace", "default")
            .put("workloadKind", "Deployment")
            .put("scaleTarget", "DEPLOYMENT_SCALE")
            .setAll((ObjectNode) yaml(row));
      }
      cluster.put(
          """
          apiVersion: coral.zoorik.com/v1alpha1
          kind: ActionRequest
          metadata: {name: move}
          status: {handover: {pods: %s}}
          """
              .formatted(rows));
    }

    @Override
    public void verify(Cluster cluster) {
      Map.of(
              "requested",
              2,
              "older",
              2,
              "owed",
              2,
              "settled",
              3,
              "by-hpa",
              3,
              "twice",
              1,
              "marked-too",
              2)
          .forEach(
              (name, expected) ->
                  assertThat(replicas(cluster.deployment(name))).as(name).isEqualTo(expected));
      assertThat(replicas(cluster.get("argoproj.io/v1alpha1", "Rollout", "canary"))).isEqualTo(4);
      assertThat(deletionCost(cluster, "canary-0")).isEmpty();
    }
  },

  NODES {
    @Override
    public void arrange(Cluster cluster) {
      cluster.put(
          "zoorik-rebalancer",
          """
          apiVersion: v1
          kind: Node
          metadata:
            name: draining
            annotations:
              {Z/evicted-at: a, Z/eviction-status: b, Z/cordon-action-id: c, Z/rebalancing-status: d,
               Z/uncordon-after: e, Z/live-migration: f, Z/live-migration-key: g,
               Z/do-not-disrupt-by: h, karpenter.sh/do-not-disrupt: 'true', team: data}
          spec:
            unschedulable: true
            taints: [{key: Z/draining, effect: NoSchedule}, {key: gpu, effect: NoSchedule}]
          """);
      cluster.put(
          """
          apiVersion: v1
          kind: Node
          metadata: {name: in-repair, annotations: {karpenter.sh/do-not-disrupt: 'true'}}
          spec: {unschedulable: true, taints: [{key: Z/evicted, effect: NoSchedule}]}
          """);
    }

    @Override
    public void verify(Cluster cluster) {
      var draining = cluster.get("v1", "Node", "draining");
      assertThat(draining.at("/spec")).isEqualTo(yaml("taints: [{key: gpu, effect: NoSchedule}]"));
      assertThat(draining.at("/metadata/annotations")).isEqualTo(yaml("team: data"));
      var inRepair = cluster.get("v1", "Node", "in-repair");
      assertThat(inRepair.at("/spec")).isEqualTo(yaml("unschedulable: true"));
      assertThat(inRepair.at("/metadata/annotations").has("karpenter.sh/do-not-disrupt")).isTrue();
    }
  },

  RESTORE_CLAIMS {
    @Override
    public void arrange(Cluster cluster) {
      for (var kind : List.of("Deployment", "StatefulSet")) {
        cluster.workload(kind, "claimed", 1, "{Z/restore-claim: mine, team: data}");
      }
    }

    @Override
    public void verify(Cluster cluster) {
      for (var kind : List.of("Deployment", "StatefulSet")) {
        var workload = cluster.get("apps/v1", kind, "claimed");
        assertUnmarked(workload);
        assertThat(workload.at("/metadata/annotations/team").asText()).isEqualTo("data");
      }
    }
  },

  BASE_CLASS {
    @Override
    public void arrange(Cluster cluster) {
      karpenter(cluster);
      cluster.define("karpenter.azure.com", "v1beta1", "AKSNodeClass", "aksnodeclasses", "Cluster");
      cluster.put(
          """
          apiVersion: karpenter.azure.com/v1beta1
          kind: AKSNodeClass
          metadata: {name: zoorik-base, labels: {Z/owned-by: onboarding}}
          ---
          apiVersion: karpenter.sh/v1
          kind: NodePool
          metadata: {name: users-own}
          spec: {template: {spec: {nodeClassRef: {kind: EC2NodeClass, name: zoorik-base}}}}
          """);
    }

    @Override
    public void verify(Cluster cluster) {
      assertThat(cluster.get("karpenter.azure.com/v1beta1", "AKSNodeClass", "zoorik-base").exists())
          .isFalse();
      assertThat(cluster.get("karpenter.k8s.aws/v1", "EC2NodeClass", "zoorik-base").exists())
          .isTrue();
      assertThat(cluster.get("karpenter.sh/v1", "NodePool", "users-own").exists()).isTrue();
    }
  };

  /** Karpenter on AWS, with Zoorik's node class. */
  static void karpenter(Cluster cluster) {
    cluster.define("karpenter.sh", "v1", "NodePool", "nodepools", "Cluster");
    cluster.define("karpenter.k8s.aws", "v1", "EC2NodeClass", "ec2nodeclasses", "Cluster");
    cluster.put(
        """
        apiVersion: karpenter.k8s.aws/v1
        kind: EC2NodeClass
        metadata: {name: zoorik-base, labels: {Z/owned-by: onboarding}}
        """);
  }

  static KubeObject markers(Cluster cluster) {
    return cluster.target().object("v1", "ConfigMap", "zoorik-agent", "zoorik-rollout-markers");
  }

  static void marker(Cluster cluster, String kind, String name, int base) {
    var marker =
        Json.object()
            .put("namespace", "default")
            .put("kind", kind)
            .put("name", name)
            .put("baseReplicas", base);
    var data = Map.of(name.replace(' ', '-'), marker.toString());
    markers(cluster).editAs("zoorik-agent", Json.tree(Map.of("data", data)).toString());
  }

  /** A pod that no controller of the sandbox will remove. */
  static void pod(Cluster cluster, String name, String app, String deletionCost) {
    cluster.put(
        """
        apiVersion: v1
        kind: Pod
        metadata:
          name: %s
          labels: {app: %s}
          annotations: {controller.kubernetes.io/pod-deletion-cost: '%s'}
        spec: {containers: [{name: app, image: app}]}
        """
            .formatted(name, app, deletionCost));
  }

  static String deletionCost(Cluster cluster, String pod) {
    return cluster
        .get("v1", "Pod", pod)
        .at("/metadata/annotations/controller.kubernetes.io~1pod-deletion-cost")
        .asText();
  }
}
