package io.coraloperator.cloud.oci.autoscaler;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.identity.model.CreatePolicyDetails;
import com.oracle.bmc.identity.model.Policy.LifecycleState;
import com.oracle.bmc.identity.model.UpdatePolicyDetails;
import com.oracle.bmc.identity.requests.CreatePolicyRequest;
import com.oracle.bmc.identity.requests.DeletePolicyRequest;
import com.oracle.bmc.identity.requests.GetPolicyRequest;
import com.oracle.bmc.identity.requests.ListPoliciesRequest;
import com.oracle.bmc.identity.requests.UpdatePolicyRequest;
import io.coraloperator.cloud.oci.OkeCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A policy attached to the cluster's compartment, so that OCI itself lets it grant nothing outside.
 */
final class Policy extends IamObject {
  Policy(OkeCluster cluster, String name) {
    super(cluster, "Policy", name, "manage policies");
  }

  @Override
  Optional<String> search() {
    var request =
        ListPoliciesRequest.builder().compartmentId(cluster.lastCompartment()).name(name).build();
    return cluster
        .identity()
        .list(
            operation("ListPolicies"),
            iam -> iam.getPaginators().listPoliciesRecordIterator(request))
        .stream()
        .filter(policy -> stays(policy.getLifecycleState()))
        .map(policy -> policy.getId())
        .findFirst();
  }

  @Override
  Optional<Stored> get(String id) {
    var request = GetPolicyRequest.builder().policyId(id).build();
    return cluster
        .identity()
        .find(operation("GetPolicy"), iam -> iam.getPolicy(request))
        .filter(read -> stays(read.getPolicy().getLifecycleState()))
        .map(
            read ->
                new Stored(
                    id,
                    read.getEtag(),
                    read.getPolicy().getStatements(),
                    requireNonNullElse(read.getPolicy().getFreeformTags(), Map.of())));
  }

  @Override
  String create(String description, List<String> rules, Map<String, String> tags) {
    var request =
        CreatePolicyRequest.builder()
            .createPolicyDetails(
                CreatePolicyDetails.builder()
                    .compartmentId(cluster.compartment())
                    .name(name)
                    .description(description)
                    .statements(rules)
                    .freeformTags(tags)
                    .build())
            .build();
    return cluster
        .identity()
        .call(operation("CreatePolicy"), iam -> iam.createPolicy(request))
        .getPolicy()
        .getId();
  }

  @Override
  void update(Stored live, List<String> rules, Map<String, String> tags) {
    var request =
        UpdatePolicyRequest.builder()
            .policyId(live.id())
            .ifMatch(live.etag())
            .updatePolicyDetails(
                UpdatePolicyDetails.builder().statements(rules).freeformTags(tags).build())
            .build();
    cluster.identity().call(operation("UpdatePolicy"), iam -> iam.updatePolicy(request));
  }

  @Override
  void delete(Stored live) {
    var request = DeletePolicyRequest.builder().policyId(live.id()).ifMatch(live.etag()).build();
    cluster.identity().call(operation("DeletePolicy"), iam -> iam.deletePolicy(request));
  }

  private static boolean stays(LifecycleState state) {
    return state != LifecycleState.Deleting && state != LifecycleState.Deleted;
  }
}
