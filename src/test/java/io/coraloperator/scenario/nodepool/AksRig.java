package io.coraloperator.scenario.nodepool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

final class AksRig implements Rig {
  final Tenant tenant;
  final AksCluster cluster;

  AksRig(Sandbox sandbox, ClusterHost host) {
    tenant = sandbox.azure().newTenant();
    cluster = tenant.addCluster(tenant.newSubscription(), "Fleet", "Prod", host);
  }

  @Override
  public String clusterId() {
    return cluster.id();
  }

  @Override
  public String accountSpec(String secretRef) {
    return "azure: "
        + tenant
            .accountSpec()
            .set("credentialsSecretRef", KubeObject.documents(secretRef).getFirst());
  }

  @Override
  public Map<String, String> credentials() {
    return Map.of("AZURE_CLIENT_SECRET", tenant.application().secret());
  }

  @Override
  public String block() {
    return "aks: {}";
  }

  @Override
  public boolean owns(Call call) {
    return call.scope().equals(cluster.subscription());
  }

  @Override
  public boolean updates(Call call) {
    return owns(call) && call.operation().equals("PUT agentPools");
  }

  @Override
  public Optional<Seen> find(String pool) {
    return tenant
        .get(cluster.poolId(pool))
        .map(found -> found.path("properties"))
        .map(
            it ->
                new Seen(
                    it.path("count").asInt(),
                    (Integer) it.path("minCount").numberValue(),
                    (Integer) it.path("maxCount").numberValue(),
                    texts(it.path("nodeLabels")),
                    it.path("nodeTaints").valueStream().map(JsonNode::asText).toList(),
                    texts(it.path("tags")),
                    it.path("orchestratorVersion").asText()));
  }

  @Override
  public void addPool(String pool, int size, int minimum, int maximum) {
    cluster.addPool(
        pool,
        Map.of(
            "count",
            size,
            "enableAutoScaling",
            true,
            "minCount",
            minimum,
            "maxCount",
            maximum,
            "nodeLabels",
            Map.of("owner", "terraform")));
  }

  @Override
  public void moveSize(String pool, int size) {
    cluster.alterPool(pool, it -> it.put("count", size));
  }

  @Override
  public void resize(String pool, int size) {
    edit(pool, it -> it.put("count", size));
  }

  @Override
  public void lower(String pool, int original, int lowered) {
    edit(
        pool,
        it ->
            loweringTags(original, lowered)
                .forEach(it.put("minCount", lowered).withObjectProperty("tags")::put));
  }

  @Override
  public Map<String, String> loweringTags(int original, int lowered) {
    return Map.of(
        "coral.zoorik.com_original-min",
        "" + original,
        "coral.zoorik.com_lowered-min",
        "" + lowered);
  }

  void switchAutoscalerOff(String pool) {
    edit(pool, it -> it.put("enableAutoScaling", false).remove(List.of("minCount", "maxCount")));
  }

  @Override
  public void operationsTake(Duration time) {
    tenant.behaviour().operationTime = time;
  }

  @Override
  public void deleteCluster() {
    cluster.delete();
  }

  private void edit(String pool, Consumer<ObjectNode> change) {
    tenant.edit(cluster.poolId(pool), it -> change.accept(it.withObjectProperty("properties")));
  }

  private static Map<String, String> texts(JsonNode object) {
    return object
        .propertyStream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
  }
}
