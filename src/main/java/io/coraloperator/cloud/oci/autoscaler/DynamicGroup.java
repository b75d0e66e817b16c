package io.coraloperator.cloud.oci.autoscaler;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.identity.model.CreateDynamicGroupDetails;
import com.oracle.bmc.identity.model.DynamicGroup.LifecycleState;
import com.oracle.bmc.identity.model.UpdateDynamicGroupDetails;
import com.oracle.bmc.identity.requests.CreateDynamicGroupRequest;
import com.oracle.bmc.identity.requests.DeleteDynamicGroupRequest;
import com.oracle.bmc.identity.requests.GetDynamicGroupRequest;
import com.oracle.bmc.identity.requests.ListDynamicGroupsRequest;
import com.oracle.bmc.identity.requests.UpdateDynamicGroupRequest;
import io.coraloperator.cloud.oci.OkeCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A dynamic group, which is always in the tenancy's root. */
final class DynamicGroup extends IamObject {
  DynamicGroup(OkeCluster cluster, String name) {
    super(cluster, "Dynamic group", name, "manage dynamic-groups");
  }

  @Override
  Optional<String> search() {
    var request =
        ListDynamicGroupsRequest.builder().compartmentId(cluster.tenancy()).name(name).build();
    return cluster
        .identity()
        .list(
            operation("ListDynamicGroups"),
            iam -> iam.getPaginators().listDynamicGroupsRecordIterator(request))
        .stream()
        .filter(group -> stays(group.getLifecycleState()))
        .map(group -> group.getId())
        .findFirst();
  }

  @Override
  Optional<Stored> get(String id) {
    var request = GetDynamicGroupRequest.builder().dynamicGroupId(id).build();
    return cluster
        .identity()
        .find(operation("GetDynamicGroup"), iam -> iam.getDynamicGroup(request))
        .filter(read -> stays(read.getDynamicGroup().getLifecycleState()))
        .map(
            read ->
                new Stored(
                    id,
                    read.getEtag(),
                    Stream.ofNullable(read.getDynamicGroup().getMatchingRule()).toList(),
                    requireNonNullElse(read.getDynamicGroup().getFreeformTags(), Map.of())));
  }

  @Override
  String create(String description, List<String> rules, Map<String, String> tags) {
    var request =
        CreateDynamicGroupRequest.builder()
            .createDynamicGroupDetails(
                CreateDynamicGroupDetails.builder()
                    .compartmentId(cluster.tenancy())
                    .name(name)
                    .description(description)
                    .matchingRule(rules.getFirst())
                    .freeformTags(tags)
                    .build())
            .build();
    return cluster
        .identity()
        .call(operation("CreateDynamicGroup"), iam -> iam.createDynamicGroup(request))
        .getDynamicGroup()
        .getId();
  }

  @Override
  void update(Stored live, List<String> rules, Map<String, String> tags) {
    var request =
        UpdateDynamicGroupRequest.builder()
            .dynamicGroupId(live.id())
            .ifMatch(live.etag())
            .updateDynamicGroupDetails(
                UpdateDynamicGroupDetails.builder()
                    .matchingRule(rules.getFirst())
                    .freeformTags(tags)
                    .build())
            .build();
    cluster
        .identity()
        .call(operation("UpdateDynamicGroup"), iam -> iam.updateDynamicGroup(request));
  }

  @Override
  void delete(Stored live) {
    var request =
        DeleteDynamicGroupRequest.builder().dynamicGroupId(live.id()).ifMatch(live.etag()).build();
    cluster
        .identity()
        .call(operation("DeleteDynamicGroup"), iam -> iam.deleteDynamicGroup(request));
  }

  private static boolean stays(LifecycleState state) {
    return state != LifecycleState.Deleting && state != LifecycleState.Deleted;
  }
}
