package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.support.Versions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Microsoft.ContainerService/managedClusters/agentPools. */
final class AgentPools {
  private static final List<String> KEPT_IF_OMITTED =
      List.of("tags", "nodeLabels", "nodeTaints", "upgradeSettings");
  private static final List<String> FIXED =
      List.of(
          "vmSize",
          "maxPods",
          "osType",
          "osDiskSizeGB",
          "osDiskType",
          "vnetSubnetID",
          "podSubnetID",
          "availabilityZones",
          "scaleSetPriority",
          "spotMaxPrice",
          "kubeletConfig",
          "enableEncryptionAtHost",
          "enableFIPS",
          "enableNodePublicIP");
  private static final String SPOT = "kubernetes.azure.com/scalesetpriority";

  final Store store = new Store();
  private final Tenant tenant;

  AgentPools(Tenant tenant) {
    this.tenant = tenant;
  }

  void add(String id, ObjectNode properties) {
    save(
        id,
        created(Ids.name(id), properties)
            .put("provisioningState", "Succeeded")
            .put("nodeImageVersion", tenant.behaviour().latestNodeImage));
  }

  /** An operation on a pool changes no etag but its own. */
  static void touch(ObjectNode properties) {
    properties.put("eTag", UUID.randomUUID().toString());
  }

  Response handle(ArmRequest request) {
    tenant.clusters.store.require(request.parent());
    return switch (request.verb()) {
      case "LIST" -> tenant.page(request, store.under(request.parent()));
      case "GET" -> Response.json(200, require(request.id()));
      case "PUT" -> put(request);
      case "DELETE" -> delete(request);
      default -> throw request.unsupported();
    };
  }

  /** The calls below one pool: its upgrade profile, and the upgrade of its node image. */
  Response handleImage(ArmRequest request) {
    var pool = require(request.parent());
    var latest = tenant.behaviour().latestNodeImage;
    if (request.verb().equals("GET")) {
      return Response.json(
          200,
          Json.tree(
              Map.of(
                  "properties",
                  Map.of(
                      "kubernetesVersion",
                      ManagedClusters.VERSION,
                      "osType",
                      "Linux",
                      "latestNodeImageVersion",
                      latest))));
    }
    var cluster = Ids.parent(Ids.parent(request.parent()));
    tenant.operations.requireIdle(cluster);
    var properties =
        pool.withObjectProperty("properties").put("provisioningState", "UpgradingNodeImageVersion");
    return tenant.operations.start(
        request,
        cluster,
        Response.json(202, pool),
        () ->
            touch(
                properties.put("provisioningState", "Succeeded").put("nodeImageVersion", latest)));
  }

  private void checkAgainstCluster(JsonNode cluster, ObjectNode pool) {
    if (Versions.compare(pool.path("orchestratorVersion").asText(), ManagedClusters.VERSION) > 0) {
      throw ArmError.ofAks(
          400,
          "NodePoolMcVersionIncompatible",
          "A node pool's version must not be above the control plane's.");
    }
    if (isAutoscaled(pool)
        && cluster.at("/properties/nodeProvisioningProfile/mode").asText().equals("Auto")) {
      throw ArmError.ofAks(
          400, "InvalidParameter", "The autoscaler cannot be on with node provisioning mode Auto.");
    }
  }

  private Response put(ArmRequest request) {
    var before = store.get(request.id()).map(pool -> pool.withObjectProperty("properties"));
    Operations.checkEtag(request, before.map(pool -> pool.path("eTag").asText()));
    tenant.operations.requireIdle(request.parent());
    var sent = request.body().withObjectProperty("properties");
    if (sent.hasNonNull("vnetSubnetID") && request.http().bearerToken().isPresent()) {
      tenant
          .application()
          .authorizeLink(
              request,
              "Microsoft.Network/virtualNetworks/subnets/join/action",
              sent.get("vnetSubnetID").asText());
    }
    var properties = before.isEmpty() ? created(request.name(), sent) : updated(before.get(), sent);
    checkSizes(properties, before.filter(AgentPools::isAutoscaled).isPresent());
    if (isSpot(properties) && !properties.at("/upgradeSettings/maxSurge").asText().isEmpty()) {
      throw ArmError.ofAks(400, "InvalidParameter", "Spot pools can't set max surge.");
    }
    Tags.check(properties.path("tags"));
    checkAgainstCluster(tenant.clusters.store.require(request.parent()), properties);
    properties.put(
        "nodeImageVersion",
        before
            .filter(
                pool ->
                    pool.path("orchestratorVersion").equals(properties.path("orchestratorVersion")))
            .map(pool -> pool.path("nodeImageVersion").asText())
            .orElse(tenant.behaviour().latestNodeImage));
    properties.put("provisioningState", before.isEmpty() ? "Creating" : "Updating");
    return tenant.operations.start(
        request,
        request.parent(),
        Response.json(before.isEmpty() ? 201 : 200, save(request.id(), properties)),
        () -> {
          // The autoscaler enforces a raised minimum, and no lowered maximum.
          properties.put(
              "count",
              Math.max(properties.path("count").asInt(), properties.path("minCount").asInt()));
          touch(properties.put("provisioningState", "Succeeded"));
        });
  }

  private Response delete(ArmRequest request) {
    var pool = store.get(request.id()).orElse(null);
    if (pool == null) {
      return Response.empty(204);
    }
    Operations.checkEtag(request, Optional.of(pool.at("/properties/eTag").asText()));
    tenant.operations.requireIdle(request.parent());
    if (isSystem(pool)
        && store.under(request.parent()).stream().filter(AgentPools::isSystem).count() == 1) {
      throw ArmError.ofAks(400, "OperationNotAllowed", "There has to be at least one system pool.");
    }
    pool.withObjectProperty("properties").put("provisioningState", "Deleting");
    return tenant.operations.start(
        request, request.parent(), Response.empty(202), () -> store.remove(request.id()));
  }

  private static ObjectNode created(String name, ObjectNode sent) {
    var pool =
        Json.object()
            .put("vmSize", "Standard_D4s_v5")
            .put("osType", "Linux")
            .put("osDiskSizeGB", 128)
            .put("maxPods", 110)
            .put("mode", "User")
            .put("type", "VirtualMachineScaleSets")
            .put("orchestratorVersion", ManagedClusters.VERSION);
    pool.put("osDiskType", "Managed")
        .put("osSKU", "Ubuntu")
        .put("scaleDownMode", "Delete")
        .putObject("powerState")
        .put("code", "Running");
    if (!isSpot(sent)) {
      pool.putObject("upgradeSettings").put("maxSurge", "10%").put("maxUnavailable", "0");
    }
    pool.setAll(sent);
    int longest = pool.path("osType").asText().equals("Windows") ? 6 : 12;
    if (!name.matches("[a-z][a-z0-9]*") || name.length() > longest) {
      throw ArmError.ofAks(
          400, "InvalidParameter", "The agent pool name '" + name + "' is invalid.");
    }
    if (isSpot(pool)) {
      pool.withObjectProperty("nodeLabels").put(SPOT, "spot");
      pool.withArrayProperty("nodeTaints").add(SPOT + "=spot:NoSchedule");
    }
    return pool;
  }

  private static ObjectNode updated(ObjectNode before, ObjectNode sent) {
    for (var field : FIXED) {
      if (sent.hasNonNull(field) && !sent.get(field).equals(before.get(field))) {
        throw ArmError.ofAks(
            400, "PropertyChangeNotAllowed", "Changing property '" + field + "' is not allowed.");
      }
    }
    if (sent.path("upgradeSettings").isEmpty()) {
      sent.remove("upgradeSettings");
    }
    Stream.concat(FIXED.stream(), KEPT_IF_OMITTED.stream())
        .filter(field -> before.has(field) && !sent.hasNonNull(field))
        .forEach(field -> sent.set(field, before.get(field)));
    if (isAutoscaled(before) && isAutoscaled(sent) && sent.hasNonNull("count")) {
      // The count is required, and ignored.
      sent.set("count", before.get("count"));
    }
    if (sent.hasNonNull("creationData")
        && !sent.path("orchestratorVersion").equals(before.path("orchestratorVersion"))) {
      throw ArmError.ofAks(
          400, "InvalidParameter", "The snapshot is of another Kubernetes version.");
    }
    return sent;
  }

  private static void checkSizes(ObjectNode pool, boolean wasAutoscaled) {
    if (!pool.hasNonNull("count")) {
      throw ArmError.ofAks(400, "InvalidParameter", "The agent pool's count is required.");
    }
    int count = pool.get("count").asInt();
    if (!isAutoscaled(pool)) {
      if (pool.hasNonNull("minCount") || pool.hasNonNull("maxCount")) {
        throw ArmError.ofAks(400, "InvalidParameter", "minCount and maxCount need the autoscaler.");
      }
    } else if (!wasAutoscaled
        && (count < pool.path("minCount").asInt() || count > pool.path("maxCount").asInt())) {
      throw ArmError.ofAks(400, "InvalidParameter", "count must be from minCount to maxCount.");
    }
  }

  private ObjectNode save(String id, ObjectNode properties) {
    var pool =
        Json.object()
            .put("id", id.replace("/resourceGroups/", "/resourcegroups/"))
            .put("name", Ids.name(id))
            .put("type", "Microsoft.ContainerService/managedClusters/agentPools");
    var version = properties.path("orchestratorVersion").asText();
    touch(properties.put("currentOrchestratorVersion", withPatch(version)));
    store.put(id, pool.set("properties", properties));
    return pool;
  }

  /** A version such as 1.34 stands for its newest patch. */
  private static String withPatch(String version) {
    if (ManagedClusters.VERSION.startsWith(version + ".")) {
      return ManagedClusters.VERSION;
    }
    return version.matches("\\d+\\.\\d+") ? version + ".9" : version;
  }

  private static boolean isSpot(ObjectNode properties) {
    return properties.path("scaleSetPriority").asText().equals("Spot");
  }

  private ObjectNode require(String id) {
    return store.get(id).orElseThrow(() -> ArmError.ofAks(404, "NotFound", "No agent pool " + id));
  }

  private static boolean isSystem(ObjectNode pool) {
    return pool.at("/properties/mode").asText().equals("System");
  }

  private static boolean isAutoscaled(ObjectNode properties) {
    return properties.path("enableAutoScaling").asBoolean();
  }
}
