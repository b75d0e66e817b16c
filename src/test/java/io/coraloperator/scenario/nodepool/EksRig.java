package io.coraloperator.scenario.nodepool;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.http.Call;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import software.amazon.awssdk.services.eks.model.Nodegroup;
import software.amazon.awssdk.services.eks.model.NodegroupScalingConfig;
import software.amazon.awssdk.services.eks.model.ResourceNotFoundException;

final class EksRig implements Rig {
  final AwsAccount aws;
  final EksCluster cluster;
  private final URI endpoint;

  EksRig(Sandbox sandbox, ClusterHost host) {
    aws = sandbox.aws().newAccount();
    cluster = aws.addCluster("prod", host);
    endpoint = sandbox.aws().endpoint();
  }

  @Override
  public String clusterId() {
    return cluster.arn();
  }

  @Override
  public String accountSpec(String secretRef) {
    return "allowedRoles: ['%s'], aws: {endpoint: '%s', credentialsSecretRef: %s}"
        .formatted(aws.iamArn("role/nodes*"), endpoint, secretRef);
  }

  @Override
  public Map<String, String> credentials() {
    return aws.secretData();
  }

  @Override
  public String block() {
    return block("");
  }

  String block(String more) {
    return "eks: {nodeRoleArn: '%s', subnets: [subnet-b, subnet-a], %s}"
        .formatted(aws.iamArn("role/nodes"), more);
  }

  @Override
  public boolean owns(Call call) {
    return call.scope().equals(aws.id());
  }

  @Override
  public boolean updates(Call call) {
    return owns(call) && call.operation().equals("UpdateNodegroupConfig");
  }

  Nodegroup group(String pool) {
    return cluster
        .eks()
        .describeNodegroup(r -> r.clusterName("prod").nodegroupName(pool))
        .nodegroup();
  }

  @Override
  public Optional<Seen> find(String pool) {
    try {
      var group = group(pool);
      var sizes = group.scalingConfig();
      var taints =
          group.taints().stream()
              .map(
                  it ->
                      "%s=%s:%s"
                          .formatted(
                              it.key(),
                              requireNonNullElse(it.value(), ""),
                              NodeTaint.Effect.valueOf(it.effectAsString())))
              .toList();
      return Optional.of(
          new Seen(
              sizes.desiredSize(),
              sizes.minSize(),
              sizes.maxSize(),
              group.labels(),
              taints,
              group.tags(),
              group.version()));
    } catch (ResourceNotFoundException absent) {
      return Optional.empty();
    }
  }

  @Override
  public void addPool(String pool, int size, int minimum, int maximum) {
    atOnce(
        () ->
            cluster
                .eks()
                .createNodegroup(
                    r ->
                        r.clusterName("prod")
                            .nodegroupName(pool)
                            .nodeRole(aws.iamArn("role/nodes"))
                            .subnets("subnet-a", "subnet-b")
                            .labels(Map.of("owner", "terraform"))
                            .scalingConfig(
                                s -> s.desiredSize(size).minSize(minimum).maxSize(maximum))));
  }

  @Override
  public void moveSize(String pool, int size) {
    scale(pool, s -> s.desiredSize(size));
  }

  @Override
  public void resize(String pool, int size) {
    scale(pool, s -> s.desiredSize(size).minSize(size).maxSize(size));
  }

  @Override
  public void lower(String pool, int original, int lowered) {
    cluster
        .eks()
        .tagResource(
            r -> r.resourceArn(group(pool).nodegroupArn()).tags(loweringTags(original, lowered)));
    scale(pool, s -> s.minSize(lowered));
  }

  @Override
  public Map<String, String> loweringTags(int original, int lowered) {
    return Map.of(
        "coral.zoorik.com/original-min",
        "" + original,
        "coral.zoorik.com/lowered-min",
        "" + lowered);
  }

  @Override
  public void setClusterVersion(String minor) {
    cluster.setVersion(minor);
  }

  @Override
  public void operationsTake(Duration time) {
    aws.lags().nodeGroup = time;
  }

  @Override
  public void deleteCluster() {
    cluster.delete();
  }

  private void scale(String pool, Consumer<NodegroupScalingConfig.Builder> sizes) {
    atOnce(
        () ->
            cluster
                .eks()
                .updateNodegroupConfig(
                    r -> r.clusterName("prod").nodegroupName(pool).scalingConfig(sizes)));
  }

  private void atOnce(Runnable operation) {
    var usual = aws.lags().nodeGroup;
    operationsTake(Duration.ZERO);
    operation.run();
    operationsTake(usual);
  }
}
