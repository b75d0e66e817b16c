package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.oracle.bmc.containerengine.model.CreateNodePoolDetails;
import com.oracle.bmc.containerengine.model.KeyValue;
import com.oracle.bmc.containerengine.model.NodePoolLifecycleState;
import com.oracle.bmc.containerengine.model.NodePoolSummary;
import com.oracle.bmc.containerengine.model.UpdateNodePoolDetails;
import com.oracle.bmc.containerengine.model.WorkRequestError;
import com.oracle.bmc.containerengine.model.WorkRequestStatus;
import com.oracle.bmc.containerengine.requests.CreateNodePoolRequest;
import com.oracle.bmc.containerengine.requests.DeleteNodePoolRequest;
import com.oracle.bmc.containerengine.requests.GetNodePoolRequest;
import com.oracle.bmc.containerengine.requests.GetWorkRequestRequest;
import com.oracle.bmc.containerengine.requests.ListNodePoolsRequest;
import com.oracle.bmc.containerengine.requests.ListWorkRequestErrorsRequest;
import com.oracle.bmc.containerengine.requests.UpdateNodePoolRequest;
import com.oracle.bmc.containerengine.responses.GetNodePoolResponse;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.oci.Operation;
import io.coraloperator.cloud.oci.OwnTags;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls for one cluster's node pools, for one reconcile. Each write returns its work request's
 * id.
 */
public final class NodePools {

  private static final Set<WorkRequestStatus> RUNNING =
      EnumSet.of(
          WorkRequestStatus.Accepted, WorkRequestStatus.InProgress, WorkRequestStatus.Canceling);

  private final OkeCluster cluster;

  public NodePools(OkeCluster cluster) {
    this.cluster = cluster;
  }

  /** Those that are not deleted. */
  public Stream<NodePoolSummary> all() {
    var request =
        ListNodePoolsRequest.builder()
            .compartmentId(cluster.compartment())
            .clusterId(cluster.ocid())
            .build();
    return cluster
        .containerEngine()
        .list(
            new Operation("ListNodePools", cluster.subject(), "inspect cluster-node-pools"),
            oke -> oke.getPaginators().listNodePoolsRecordIterator(request))
        .stream()
        .filter(pool -> pool.getLifecycleState() != NodePoolLifecycleState.Deleted);
  }

  /** One call, once the pool's OCID is known. Only a list can show that there is no such pool. */
  Optional<GetNodePoolResponse> named(String name) {
    String key = key(name);
    return Optional.ofNullable(cluster.clients.ocids.getIfPresent(key))
        .flatMap(
            id ->
                cluster
                    .containerEngine()
                    .find(operation("GetNodePool", name), oke -> oke.getNodePool(get(id))))
        .filter(found -> isLive(found, name))
        .or(
            () ->
                search(name)
                    .map(
                        id -> {
                          cluster.clients.ocids.put(key, id);
                          cluster.clients.createTokens.invalidate(key);
                          return withId(id, name);
                        })
                    .filter(found -> isLive(found, name)));
  }

  GetNodePoolResponse withId(String id, String name) {
    return cluster
        .containerEngine()
        .call(operation("GetNodePool", name), oke -> oke.getNodePool(get(id)));
  }

  /**
   * OKE lets pools share a name, so every create until the pool is seen carries one retry token.
   */
  String create(CreateNodePoolDetails details) {
    String key = key(details.getName());
    var request =
        CreateNodePoolRequest.builder()
            .createNodePoolDetails(details)
            .opcRetryToken(cluster.clients.createTokens.get(key, _ -> UUID.randomUUID().toString()))
            .build();
    try {
      return cluster
          .containerEngine()
          .call(operation("CreateNodePool", details.getName()), oke -> oke.createNodePool(request))
          .getOpcWorkRequestId();
    } catch (Problem problem) {
      if (problem.reason().needsPerson()) {
        // Nothing was made, and the corrected request will differ.
        cluster.clients.createTokens.invalidate(key);
      }
      throw problem;
    }
  }

  String update(GetNodePoolResponse read, UpdateNodePoolDetails details) {
    var request =
        UpdateNodePoolRequest.builder()
            .nodePoolId(read.getNodePool().getId())
            .ifMatch(read.getEtag())
            .updateNodePoolDetails(details)
            .invocationCallback(CycleModes.keep(read, details))
            .build();
    return cluster
        .containerEngine()
        .call(
            operation("UpdateNodePool", read.getNodePool().getName()),
            oke -> oke.updateNodePool(request))
        .getOpcWorkRequestId();
  }

  String delete(GetNodePoolResponse read) {
    var request =
        DeleteNodePoolRequest.builder()
            .nodePoolId(read.getNodePool().getId())
            .ifMatch(read.getEtag())
            .build();
    return cluster
        .containerEngine()
        .call(
            operation("DeleteNodePool", read.getNodePool().getName()),
            oke -> oke.deleteNodePool(request))
        .getOpcWorkRequestId();
  }

  /**
   * Empty if the work request succeeded, or is too old to be known. One that still runs is waited
   * for.
   */
  Optional<String> errors(String workRequest) {
    var get = GetWorkRequestRequest.builder().workRequestId(workRequest).build();
    if (cluster
        .containerEngine()
        .find(
            new Operation("GetWorkRequest", workRequest, "read cluster-work-requests"),
            oke -> oke.getWorkRequest(get))
        .map(answer -> answer.getWorkRequest().getStatus())
        .filter(RUNNING::contains)
        .isPresent()) {
      throw new StillWaiting("Waiting for work request %s to end in OKE.".formatted(workRequest));
    }
    var request =
        ListWorkRequestErrorsRequest.builder()
            .compartmentId(cluster.compartment())
            .workRequestId(workRequest)
            .build();
    return cluster
        .containerEngine()
        .find(
            new Operation("ListWorkRequestErrors", workRequest, "read cluster-work-requests"),
            oke -> oke.listWorkRequestErrors(request))
        .map(
            answer ->
                answer.getItems().stream()
                    .map(WorkRequestError::getMessage)
                    .distinct()
                    .collect(joining(" ")))
        .filter(said -> !said.isEmpty());
  }

  static Map<String, String> labels(@Nullable List<KeyValue> pairs) {
    Map<String, String> labels = new TreeMap<>();
    Stream.ofNullable(pairs)
        .flatMap(List::stream)
        .forEach(pair -> labels.put(pair.getKey(), requireNonNullElse(pair.getValue(), "")));
    return labels;
  }

  private Optional<String> search(String name) {
    List<NodePoolSummary> found = all().filter(pool -> pool.getName().equals(name)).toList();
    List<NodePoolSummary> own =
        found.stream().filter(pool -> OwnTags.marks(pool.getFreeformTags(), cluster)).toList();
    List<String> ids =
        (own.isEmpty() ? found : own).stream().map(NodePoolSummary::getId).sorted().toList();
    if (ids.size() > 1) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The cluster has %d node pools called %s: %s. Rename all but one in OCI."
              .formatted(ids.size(), name, String.join(", ", ids)));
    }
    return ids.stream().findFirst();
  }

  private String key(String name) {
    return "pool " + cluster.ocid() + " " + name;
  }

  private static boolean isLive(GetNodePoolResponse found, String name) {
    return found.getNodePool().getName().equals(name)
        && found.getNodePool().getLifecycleState() != NodePoolLifecycleState.Deleted;
  }

  private static GetNodePoolRequest get(String id) {
    return GetNodePoolRequest.builder().nodePoolId(id).build();
  }

  private static Operation operation(String name, String pool) {
    return new Operation(name, "node pool " + pool, "manage cluster-node-pools");
  }
}
