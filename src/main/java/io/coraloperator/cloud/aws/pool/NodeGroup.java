package io.coraloperator.cloud.aws.pool;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.cloud.aws.EksCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.services.eks.model.Nodegroup;
import software.amazon.awssdk.services.eks.model.NodegroupStatus;
import software.amazon.awssdk.services.eks.model.UpdateNodegroupConfigRequest;

/** An EKS managed node group. */
record NodeGroup(EksCluster cluster, Nodegroup live) implements ScalingGroup {

  /** Empty if the cluster is gone. */
  static Optional<List<ScalingGroup>> allOf(EksCluster cluster) {
    return namesIn(cluster)
        .map(names -> names.stream().flatMap(name -> read(cluster, name).stream()).toList());
  }

  static Optional<List<String>> namesIn(EksCluster cluster) {
    return cluster
        .eks()
        .find(
            "ListNodegroups",
            eks ->
                eks
                    .listNodegroupsPaginator(request -> request.clusterName(cluster.name()))
                    .nodegroups()
                    .stream()
                    .toList());
  }

  static Optional<Nodegroup> describe(EksCluster cluster, String name) {
    return cluster
        .eks()
        .find(
            "DescribeNodegroup",
            eks ->
                eks.describeNodegroup(
                        request -> request.clusterName(cluster.name()).nodegroupName(name))
                    .nodegroup());
  }

  private static Optional<ScalingGroup> read(EksCluster cluster, String name) {
    return describe(cluster, name)
        .filter(
            group ->
                group.status() != NodegroupStatus.DELETING
                    && group.status() != NodegroupStatus.DELETE_FAILED)
        .map(group -> new NodeGroup(cluster, group));
  }

  @Override
  public String title() {
    return "node group " + live.nodegroupName();
  }

  @Override
  public Map<String, String> tags() {
    return live.tags();
  }

  @Override
  public int minimum() {
    return live.scalingConfig().minSize();
  }

  @Override
  public int maximum() {
    return live.scalingConfig().maxSize();
  }

  @Override
  public boolean busy() {
    return live.status() == NodegroupStatus.UPDATING || live.status() == NodegroupStatus.CREATING;
  }

  @Override
  public Optional<ScalingGroup> reread() {
    return read(cluster, live.nodegroupName());
  }

  /** A desired size that is high enough is left out, so that an autoscaler's move is not undone. */
  @Override
  public void raiseMinimum(int minimum) {
    Integer desired = live.scalingConfig().desiredSize() < minimum ? minimum : null;
    update(
        configRequest()
            .scalingConfig(sizes -> sizes.minSize(minimum).desiredSize(desired))
            .build());
  }

  UpdateNodegroupConfigRequest.Builder configRequest() {
    return UpdateNodegroupConfigRequest.builder()
        .clusterName(cluster.name())
        .nodegroupName(live.nodegroupName());
  }

  /** Gives the update's id. */
  @CanIgnoreReturnValue
  String update(UpdateNodegroupConfigRequest request) {
    return cluster
        .eks()
        .call("UpdateNodegroupConfig", eks -> eks.updateNodegroupConfig(request))
        .update()
        .id();
  }

  void tag(Map<String, String> tags) {
    cluster
        .eks()
        .write(
            "TagResource",
            eks -> eks.tagResource(request -> request.resourceArn(live.nodegroupArn()).tags(tags)));
  }

  @Override
  public void untag(List<String> keys) {
    cluster
        .eks()
        .delete(
            "UntagResource",
            eks ->
                eks.untagResource(
                    request -> request.resourceArn(live.nodegroupArn()).tagKeys(keys)));
  }
}
