package io.coraloperator.cloud.aws.pool;

import io.coraloperator.cloud.aws.EksCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A group of a cluster's machines that has a minimum size, as it was when read. */
public sealed interface ScalingGroup permits NodeGroup, AutoScalingGroup {
  /** The cluster's managed node groups, and its other Auto Scaling groups. None if it is gone. */
  static List<ScalingGroup> allOf(EksCluster cluster) {
    return NodeGroup.allOf(cluster)
        .map(
            managed ->
                Stream.<ScalingGroup>concat(
                        managed.stream(), AutoScalingGroup.selfManagedOf(cluster).stream())
                    .toList())
        .orElse(List.of());
  }

  /** Whether the cluster has any such group. */
  static boolean existIn(EksCluster cluster) {
    return !NodeGroup.namesIn(cluster).orElse(List.of()).isEmpty()
        || !AutoScalingGroup.selfManagedOf(cluster).isEmpty();
  }

  /** As people name it: "node group workers". */
  String title();

  Map<String, String> tags();

  int minimum();

  int maximum();

  /** Whether an operation is under way, so that the sizes may be about to change. */
  boolean busy();

  /** The group as it is now; empty if it has gone. */
  Optional<ScalingGroup> reread();

  /** Lifts the desired size too, if it is lower. The group may be busy afterwards. */
  void raiseMinimum(int minimum);

  void untag(List<String> keys);
}
