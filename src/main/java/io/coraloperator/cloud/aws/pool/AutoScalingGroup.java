package io.coraloperator.cloud.aws.pool;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.cloud.aws.EksCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.DescribeAutoScalingGroupsRequest;
import software.amazon.awssdk.services.autoscaling.model.Filter;
import software.amazon.awssdk.services.autoscaling.model.Tag;
import software.amazon.awssdk.services.autoscaling.model.TagDescription;

/** An Auto Scaling group that belongs to a cluster, but to none of its managed node groups. */
record AutoScalingGroup(
    EksCluster cluster, String name, Map<String, String> tags, int minimum, int maximum)
    implements ScalingGroup {

  static List<ScalingGroup> selfManagedOf(EksCluster cluster) {
    String name = cluster.name();
    return Stream.of(
            tagged("kubernetes.io/cluster/" + name, "owned"), tagged("eks:cluster-name", name))
        .flatMap(filter -> describe(cluster, request -> request.filters(filter)).stream())
        .filter(group -> !group.tags().containsKey("eks:nodegroup-name"))
        .distinct()
        .toList();
  }

  @Override
  public String title() {
    return "Auto Scaling group " + name;
  }

  @Override
  public boolean busy() {
    return false;
  }

  @Override
  public Optional<ScalingGroup> reread() {
    return describe(cluster, request -> request.autoScalingGroupNames(name)).stream().findFirst();
  }

  @Override
  public void raiseMinimum(int raised) {
    cluster
        .session()
        .autoScaling
        .write(
            "UpdateAutoScalingGroup",
            groups ->
                groups.updateAutoScalingGroup(
                    request -> request.autoScalingGroupName(name).minSize(raised)));
  }

  @Override
  public void untag(List<String> keys) {
    List<Tag> gone =
        keys.stream()
            .map(
                key ->
                    Tag.builder()
                        .resourceType("auto-scaling-group")
                        .resourceId(name)
                        .key(key)
                        .build())
            .toList();
    cluster
        .session()
        .autoScaling
        .write("DeleteTags", groups -> groups.deleteTags(request -> request.tags(gone)));
  }

  private static Filter tagged(String key, String value) {
    return Filter.builder().name("tag:" + key).values(value).build();
  }

  /** A group has a status only while it is being deleted. */
  private static List<ScalingGroup> describe(
      EksCluster cluster, Consumer<DescribeAutoScalingGroupsRequest.Builder> which) {
    return cluster
        .session()
        .autoScaling
        .call(
            "DescribeAutoScalingGroups",
            groups ->
                groups.describeAutoScalingGroupsPaginator(which).autoScalingGroups().stream()
                    .filter(group -> group.status() == null)
                    .<ScalingGroup>map(
                        group ->
                            new AutoScalingGroup(
                                cluster,
                                group.autoScalingGroupName(),
                                group.tags().stream()
                                    .collect(
                                        Collectors.toMap(
                                            TagDescription::key,
                                            tag -> requireNonNullElse(tag.value(), ""))),
                                group.minSize(),
                                group.maxSize()))
                    .toList());
  }
}
