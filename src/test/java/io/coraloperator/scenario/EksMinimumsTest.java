package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.autoscaling.model.TagDescription;

/** Putting back the minimums that Coral lowered, on node groups and Auto Scaling groups. */
@SmallChart
class EksMinimumsTest extends EksSandboxTest {
  private static final String ORIGINAL = "coral.zoorik.com/original-min";
  private static final String LOWERED = "coral.zoorik.com/lowered-min";
  private static final Map<String, String> OWNED = Map.of("kubernetes.io/cluster/prod", "owned");
  private static final Group LOWERED_FROM_THREE = new Group(1, 1, 9, tags("3", "1"));
  private static final Group BACK_AT_THREE = new Group(3, 3, 9, Map.of());

  private record Group(int min, int desired, int max, Map<String, String> tags) {
    Group with(Map<String, String> more) {
      var all = new HashMap<>(tags);
      all.putAll(more);
      return new Group(min, desired, max, all);
    }
  }

  private record Row(String name, Group before, Group after) {
    static Row untouched(String name, Map<String, String> tags) {
      return new Row(name, new Group(1, 1, 9, tags), new Group(1, 1, 9, tags));
    }

    static Row untagged(String name, int min, Map<String, String> tags) {
      return new Row(name, new Group(min, min, 9, tags), new Group(min, min, 9, Map.of()));
    }
  }

  private static final List<Row> TABLE =
      List.of(
          Row.untouched("no-original", Map.of(LOWERED, "1")),
          Row.untouched("unreadable-original", tags("three", "1")),
          Row.untouched("negative-original", tags("-3", "1")),
          Row.untagged("already-as-high", 4, tags("3", "4")),
          Row.untagged("no-lowered", 1, Map.of(ORIGINAL, "3")),
          Row.untagged("unreadable-lowered", 1, tags("3", "one")),
          Row.untagged("changed-since", 2, tags("3", "1")),
          new Row("lowered", LOWERED_FROM_THREE, BACK_AT_THREE),
          new Row("grown-since", new Group(1, 7, 9, tags("3", "1")), new Group(3, 7, 9, Map.of())),
          new Row(
              "lower-maximum", new Group(0, 1, 2, tags("5", "0")), new Group(2, 2, 2, Map.of())),
          new Row(
              "loosely-written",
              new Group(
                  1,
                  1,
                  9,
                  Map.of(
                      "Coral.Zoorik.com/Original-Min",
                      " 3 ",
                      "CORAL.ZOORIK.COM/LOWERED-MIN",
                      "1 ")),
              BACK_AT_THREE));

  @Test
  void aDisconnectFollowsEveryRowOfTheTableBeforeItRevokes() {
    var team = Map.of("team", "a");
    for (Row row : TABLE) {
      addNodeGroup(row.name(), row.before().with(team));
      addScalingGroup(row.name(), row.before().with(OWNED));
    }
    var byName = Map.of("eks:cluster-name", "prod");
    addScalingGroup("by-name", LOWERED_FROM_THREE.with(byName));
    var others =
        Map.of(
            "of-a-node-group",
                LOWERED_FROM_THREE.with(OWNED).with(Map.of("eks:nodegroup-name", "a")),
            "shared", LOWERED_FROM_THREE.with(Map.of("kubernetes.io/cluster/prod", "shared")),
            "of-another-cluster", LOWERED_FROM_THREE.with(Map.of("eks:cluster-name", "staging")));
    others.forEach(this::addScalingGroup);
    var resource = connect("");
    var start = traffic.mark();

    disconnect(resource);

    for (Row row : TABLE) {
      assertThat(nodeGroup(row.name()))
          .as("node group " + row.name())
          .isEqualTo(row.after().with(team));
      assertThat(scalingGroup(row.name()))
          .as("Auto Scaling group " + row.name())
          .isEqualTo(row.after().with(OWNED));
    }
    assertThat(scalingGroup("by-name")).isEqualTo(BACK_AT_THREE.with(byName));
    others.forEach((name, group) -> assertThat(scalingGroup(name)).as(name).isEqualTo(group));
    assertThat(awsWrites(start))
        .endsWith("DeleteRolePolicy", "DeletePodIdentityAssociation", "DeleteRole");
  }

  @Test
  void theTagsOutlastASlowUpdateThatFails() {
    addNodeGroup("workers", LOWERED_FROM_THREE);
    var resource = connect("");

    cluster.failNextUpdate();
    var start = traffic.mark();

    disconnect(resource);

    assertThat(nodeGroup("workers")).isEqualTo(BACK_AT_THREE);
    assertThat(awsWrites(start))
        .startsWith("UpdateNodegroupConfig", "UpdateNodegroupConfig", "UntagResource");
  }

  @Test
  void aLoweringThatIsStillUnderWayIsWaitedForAndUndone() {
    addNodeGroup("workers", BACK_AT_THREE.with(tags("3", "1")));
    var resource = connect("");
    aws.lags().nodeGroup = Duration.ofSeconds(4);
    cluster
        .eks()
        .updateNodegroupConfig(
            r ->
                r.clusterName("prod")
                    .nodegroupName("workers")
                    .scalingConfig(s -> s.minSize(1).desiredSize(1)));
    aws.lags().nodeGroup = Duration.ZERO;

    disconnect(resource);

    assertThat(
            cluster
                .eks()
                .describeNodegroup(r -> r.clusterName("prod").nodegroupName("workers"))
                .nodegroup()
                .statusAsString())
        .isEqualTo("ACTIVE");
    assertThat(nodeGroup("workers")).isEqualTo(BACK_AT_THREE);
  }

  @Test
  void turningLoweringOffRestoresMinimumsThroughACrashAndOnGivesTheRightsBack() {
    addNodeGroup("workers", LOWERED_FROM_THREE);
    var resource = connect("");
    awaitReason(
        resource.edit("spec: {mode: Plan, agent: {lowerMinimums: false}}"), "ChangesPending");
    assertThat(resource.at("/status/plan").toString())
        .contains("node group workers", "minSize", ORIGINAL, "eks:UpdateNodegroupConfig");

    var crash = traffic.on(calling("PutRolePolicy")).times(1).after(operator()::kill);
    resource.edit("spec: {mode: Apply}");
    await("the crash", () -> crash.hits() == 1 && !operator().isRunning());
    resource.editStatus("status: null");
    addScalingGroup("lowered-at-the-last-moment", LOWERED_FROM_THREE.with(OWNED));
    operator().start();
    awaitReady(resource);

    assertVendorRole(ROLE, vendor.podIdentityTrust(), false);
    assertThat(nodeGroup("workers")).isEqualTo(BACK_AT_THREE);
    assertThat(scalingGroup("lowered-at-the-last-moment")).isEqualTo(BACK_AT_THREE.with(OWNED));
    assertThat(tagsOf(ROLE)).containsOnlyKeys("zoorik-cluster", "zoorik-created-by");

    var settled = traffic.mark();
    reconcile(resource);
    assertThat(awsCalls(settled)).hasSizeBetween(1, 8);
    awaitReady(resource.edit("spec: {agent: {lowerMinimums: true}}"));
    assertThat(awsWrites(settled)).containsExactly("PutRolePolicy");
    assertVendorRole(ROLE, vendor.podIdentityTrust(), true);
  }

  private static Map<String, String> tags(String original, String lowered) {
    return Map.of(ORIGINAL, original, LOWERED, lowered);
  }

  private void addNodeGroup(String name, Group group) {
    cluster
        .eks()
        .createNodegroup(
            r ->
                r.clusterName("prod")
                    .nodegroupName(name)
                    .tags(group.tags())
                    .scalingConfig(
                        s ->
                            s.minSize(group.min())
                                .desiredSize(group.desired())
                                .maxSize(group.max())));
  }

  private Group nodeGroup(String name) {
    var group =
        cluster.eks().describeNodegroup(r -> r.clusterName("prod").nodegroupName(name)).nodegroup();
    var sizes = group.scalingConfig();
    return new Group(sizes.minSize(), sizes.desiredSize(), sizes.maxSize(), group.tags());
  }

  private void addScalingGroup(String name, Group group) {
    addScalingGroup(name, group.min(), group.desired(), group.max(), group.tags());
  }

  private Group scalingGroup(String name) {
    var group =
        aws.autoScaling(aws.region())
            .describeAutoScalingGroups(r -> r.autoScalingGroupNames(name))
            .autoScalingGroups()
            .getFirst();
    return new Group(
        group.minSize(),
        group.desiredCapacity(),
        group.maxSize(),
        group.tags().stream()
            .collect(Collectors.toMap(TagDescription::key, TagDescription::value)));
  }
}
