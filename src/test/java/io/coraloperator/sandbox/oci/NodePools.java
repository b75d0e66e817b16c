package io.coraloperator.sandbox.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Node pools. Names need not be unique, a deleted pool stays in sight, a list or map that is sent
 * replaces the whole of the old one, and a change reaches only new nodes unless they are cycled.
 */
final class NodePools {
  private final Tenancy tenancy;
  private final Map<String, ObjectNode> pools = new LinkedHashMap<>();
  private final Map<String, Retry> retries = new HashMap<>();

  boolean listsLag;
  boolean clustersMayTag = true;
  boolean nodeTagsAreOpaque;

  private record Retry(JsonNode body, JsonNode pool, Response response) {}

  NodePools(Tenancy tenancy) {
    this.tenancy = tenancy;
  }

  Stream<ObjectNode> of(OkeCluster cluster) {
    return pools.values().stream()
        .filter(pool -> pool.path("clusterId").asText().equals(cluster.id()));
  }

  Optional<String> nameOf(String id) {
    return Optional.ofNullable(pools.get(id)).map(pool -> pool.path("name").asText());
  }

  void forget(OkeCluster cluster) {
    of(cluster).map(pool -> pool.path("id").asText()).toList().forEach(pools::remove);
  }

  Response list(OciRequest request) {
    tenancy.requireCompartment(request.required("compartmentId"));
    var summaries =
        pools.values().stream()
            .<JsonNode>map(pool -> pool.deepCopy().remove(List.of("nodes", "nodeMetadata")))
            .toList();
    return request.page(
        summaries,
        pool ->
            !(listsLag && state(pool).equals("CREATING"))
                && request.selects(pool, "compartmentId", "clusterId", "name"));
  }

  Response get(OciRequest request) {
    return OciRequest.found(find(request));
  }

  Response create(OciRequest request) {
    var token = request.http().header("opc-retry-token");
    var earlier = token.map(retries::get);
    if (earlier.isPresent()) {
      if (!earlier.get().body().equals(request.body())
          || state(earlier.get().pool()).equals("DELETED")) {
        throw new OciError(
            409,
            "InvalidatedRetryToken",
            "The provided retry token was used in an earlier request.");
      }
      return earlier.get().response();
    }
    var pool = add(request.body());
    var response =
        tenancy.work.start(
            "NODEPOOL_CREATE",
            pool,
            succeeded -> {
              if (succeeded) {
                converge(pool);
              } else {
                pool.put("lifecycleState", "NEEDS_ATTENTION");
              }
            });
    token.ifPresent(it -> retries.put(it, new Retry(request.body(), pool, response)));
    return response;
  }

  Response update(OciRequest request) {
    var pool = idle(request);
    var changes = request.body();
    var next = pool.deepCopy();
    if (changes.remove("nodeConfigDetails") instanceof ObjectNode config) {
      if (nodeTagsAreOpaque) {
        config.remove("definedTags");
      }
      next.withObjectProperty("nodeConfigDetails").setAll(config);
    }
    // Whether OKE takes an empty map for a removal is not known, so this is the harder case.
    if (changes.path("nodeMetadata").isEmpty()) {
      changes.remove("nodeMetadata");
    }
    check(next.setAll(changes));
    boolean cycle = changes.at("/nodePoolCyclingDetails/isNodeCyclingEnabled").asBoolean();
    var placement = "/nodeConfigDetails/placementConfigs";
    if (cycle && !next.at(placement).equals(pool.at(placement))) {
      throw new OciError(
          409,
          "Conflict",
          "Cannot perform nodepool cycling and nodepool Placement Configuration change simultaneously.");
    }
    var before = pool.deepCopy();
    pool.setAll(next.put("lifecycleState", "UPDATING"));
    return tenancy.work.start(
        "NODEPOOL_UPDATE",
        pool,
        succeeded -> {
          if (!succeeded && !cycle) {
            pool.removeAll().setAll(before);
            return;
          }
          // A cycle that fails is not reverted: the pool has the new settings, and the old nodes.
          if (succeeded && cycle) {
            cycleNodes(pool);
          }
          converge(pool);
        });
  }

  Response delete(OciRequest request) {
    var pool = idle(request).put("lifecycleState", "DELETING");
    return tenancy.work.start(
        "NODEPOOL_DELETE",
        pool,
        succeeded -> pool.put("lifecycleState", succeeded ? "DELETED" : "FAILED"));
  }

  ObjectNode add(ObjectNode pool) {
    var cluster = tenancy.cluster(pool.path("clusterId").asText());
    tenancy.requireCompartment(pool.path("compartmentId").asText());
    pool.putIfAbsent("kubernetesVersion", Json.tree(OkeCluster.VERSION));
    check(pool);
    pool.put("id", OciCloud.ocid("nodepool", cluster.regionKey()))
        .put("lifecycleState", "CREATING")
        .putArray("nodes");
    // A tenancy's tag defaults.
    pool.withObject("/definedTags/Oracle-Tags").put("CreatedBy", tenancy.user());
    pools.put(pool.path("id").asText(), pool);
    return pool;
  }

  /** Instances are replaced, unless the pool asks to have only their boot volumes replaced. */
  private static void cycleNodes(ObjectNode pool) {
    if (pool.at("/nodePoolCyclingDetails/cycleModes/0").asText().equals("BOOT_VOLUME_REPLACE")) {
      pool.path("nodes")
          .forEach(
              node -> ((ObjectNode) node).set("kubernetesVersion", pool.get("kubernetesVersion")));
    } else {
      pool.putArray("nodes");
    }
  }

  ObjectNode converge(ObjectNode pool) {
    return fitNodes(pool).put("lifecycleState", "ACTIVE");
  }

  /** Removed nodes stay in the list. */
  ObjectNode fitNodes(ObjectNode pool) {
    var config = pool.path("nodeConfigDetails");
    int size = config.path("size").asInt();
    var active =
        pool.path("nodes").valueStream().filter(node -> state(node).equals("ACTIVE")).toList();
    active.stream()
        .skip(size)
        .forEach(node -> ((ObjectNode) node).put("lifecycleState", "DELETED"));
    for (int count = active.size(); count < size; count++) {
      var nodes = pool.withArrayProperty("nodes");
      var name = "oke-" + pool.path("name").asText() + "-" + nodes.size();
      var node =
          nodes
              .addObject()
              .put("id", OciCloud.ocid("instance", "iad"))
              .put("name", name)
              .put("lifecycleState", "ACTIVE")
              .put("kubernetesVersion", pool.path("kubernetesVersion").asText());
      if (!nodeTagsAreOpaque) {
        node.set("definedTags", config.path("definedTags").deepCopy());
      }
      if (!clustersMayTag && !config.path("definedTags").isEmpty()) {
        node.putObject("nodeError")
            .put("code", "RelatedResourceNotAuthorizedOrNotFound")
            .put("message", "The following tag namespaces / keys are not authorized or not found.");
      }
    }
    return pool;
  }

  private void check(ObjectNode pool) {
    var config = pool.withObjectProperty("nodeConfigDetails");
    var placements = config.path("placementConfigs");
    require(pool.path("name").asText().matches(".{1,255}"), "name");
    require(pool.path("nodeShape").asText().matches("(VM|BM)\\..+"), "nodeShape");
    require(
        pool.path("kubernetesVersion").asText().matches("v1\\.\\d+\\.\\d+"), "kubernetesVersion");
    require(
        pool.at("/nodeSourceDetails/sourceType").asText().equals("IMAGE")
            && pool.at("/nodeSourceDetails/imageId").asText().startsWith("ocid1.image."),
        "nodeSourceDetails");
    require(
        pool.at("/nodeSourceDetails/bootVolumeSizeInGBs").asInt(50) >= 50, "bootVolumeSizeInGBs");
    require(config.path("size").asInt(-1) >= 0, "nodeConfigDetails.size");
    require(
        !placements.isEmpty()
            && placements
                .valueStream()
                .allMatch(
                    it ->
                        it.path("availabilityDomain").asText().matches("\\w+:[A-Z0-9-]+-AD-\\d")
                            && it.path("subnetId").asText().startsWith("ocid1.subnet.")),
        "nodeConfigDetails.placementConfigs");
    require(
        !config.at("/nodePoolPodNetworkOptionDetails/podSubnetIds").isEmpty(),
        "nodePoolPodNetworkOptionDetails: it must match the cluster's CNI type");
    if (pool.path("nodeShape").asText().endsWith(".Flex")) {
      require(
          pool.at("/nodeShapeConfig/ocpus").asDouble() > 0,
          "nodeShapeConfig: it is required for flexible shapes");
      var shape = pool.withObjectProperty("nodeShapeConfig");
      shape.putIfAbsent("memoryInGBs", Json.tree(shape.path("ocpus").asDouble() * 16));
    }
    tenancy.tags.check(pool);
    tenancy.tags.check(config);
  }

  private ObjectNode idle(OciRequest request) {
    var pool = find(request);
    request.requireEtagOf(pool);
    if (state(pool).endsWith("ING") || state(pool).equals("DELETED")) {
      throw new OciError(409, "IncorrectState", "The node pool is in state " + state(pool) + ".");
    }
    return pool;
  }

  private ObjectNode find(OciRequest request) {
    return Optional.ofNullable(pools.get(request.id()))
        .orElseThrow(OciError::notAuthorizedOrNotFound);
  }

  private static String state(JsonNode object) {
    return object.path("lifecycleState").asText();
  }

  private static void require(boolean valid, String field) {
    if (!valid) {
      throw OciError.invalid("Invalid " + field);
    }
  }
}
