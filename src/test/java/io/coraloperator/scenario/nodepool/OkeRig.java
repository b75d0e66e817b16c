package io.coraloperator.scenario.nodepool;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.oci.OkeCluster;
import io.coraloperator.sandbox.oci.Tenancy;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** OKE keeps no bounds for a pool, so Coral has no minimum to lower there. */
final class OkeRig implements Rig {
  private final Tenancy tenancy;
  private final OkeCluster cluster;
  private final URI endpoint;

  OkeRig(Sandbox sandbox, ClusterHost host) {
    endpoint = sandbox.oci().endpoint();
    tenancy = sandbox.oci().newTenancy();
    tenancy.addTagNamespace("oke", "cluster_autoscaler");

    cluster = tenancy.addCluster(host);
  }

  @Override
  public String clusterId() {
    return cluster.id();
  }

  @Override
  public String accountSpec(String secretRef) {
    return "oci: {endpoint: '%s', credentialsSecretRef: %s}".formatted(endpoint, secretRef);
  }

  @Override
  public Map<String, String> credentials() {
    return tenancy.secretData();
  }

  @Override
  public String block() {
    return "machineType: VM.Standard2.2, zones: ['Uocm:US-ASHBURN-AD-1'], oke: {imageId: ocid1.image.oc1.iad.one,"
        + " subnetId: ocid1.subnet.oc1.iad.nodes, podSubnetIds: [ocid1.subnet.oc1.iad.pods]}";
  }

  @Override
  public boolean owns(Call call) {
    return call.scope().equals(tenancy.id());
  }

  @Override
  public boolean updates(Call call) {
    return owns(call) && call.operation().equals("UpdateNodePool");
  }

  @Override
  public Optional<Seen> find(String pool) {
    return cluster.pools(pool).stream()
        .findFirst()
        .map(
            it ->
                new Seen(
                    it.at("/nodeConfigDetails/size").asInt(),
                    null,
                    null,
                    it.path("initialNodeLabels")
                        .valueStream()
                        .collect(
                            Collectors.toMap(
                                label -> label.path("key").asText(),
                                label -> label.path("value").asText())),
                    Stream.of(
                            it.at("/nodeMetadata/kubelet-extra-args")
                                .asText()
                                .replaceFirst("--register-(with-taints=|node=true)", "")
                                .split(",", -1))
                        .filter(taint -> !taint.isEmpty())
                        .toList(),
                    it.path("freeformTags")
                        .propertyStream()
                        .collect(
                            Collectors.toMap(Map.Entry::getKey, tag -> tag.getValue().asText())),
                    it.path("kubernetesVersion").asText()));
  }

  @Override
  public void addPool(String pool, int size, int minimum, int maximum) {
    throw new UnsupportedOperationException("an OKE pool has no bounds");
  }

  @Override
  public void moveSize(String pool, int size) {
    cluster.resizePool(pool, size);
  }

  @Override
  public void resize(String pool, int size) {
    cluster.resizePool(pool, size);
  }

  @Override
  public void lower(String pool, int original, int lowered) {
    throw new UnsupportedOperationException("an OKE pool has no bounds");
  }

  @Override
  public Map<String, String> loweringTags(int original, int lowered) {
    return Map.of();
  }

  @Override
  public void operationsTake(Duration time) {
    tenancy.workTakes(time);
  }

  @Override
  public void deleteCluster() {
    cluster.delete();
  }
}
