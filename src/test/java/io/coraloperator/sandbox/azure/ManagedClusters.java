package io.coraloperator.sandbox.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Microsoft.ContainerService/managedClusters. Tests make clusters; the API only updates them. */
final class ManagedClusters {
  static final String LOCATION = "westeurope";
  static final String VERSION = "1.34.3";
  static final String WORKLOAD_IDENTITY = "/securityProfile/workloadIdentity/enabled";
  private static final String OIDC_ISSUER = "/oidcIssuerProfile/enabled";
  private static final List<String> READ_ONLY =
      List.of("fqdn", "currentKubernetesVersion", "nodeResourceGroup", "resourceUID");

  final Store store = new Store();
  private final Map<String, AksCluster> handles = new HashMap<>();
  private final Tenant tenant;

  ManagedClusters(Tenant tenant) {
    this.tenant = tenant;
  }

  void add(AksCluster handle) {
    var cluster =
        Json.object()
            .put("id", handle.id().replace("/resourceGroups/", "/resourcegroups/"))
            .put("name", handle.name())
            .put("type", "Microsoft.ContainerService/ManagedClusters")
            .put("location", LOCATION);
    var properties =
        cluster
            .putObject("properties")
            .put("provisioningState", "Succeeded")
            .put("kubernetesVersion", VERSION.replaceFirst("[.]\\d+$", ""))
            .put("currentKubernetesVersion", VERSION)
            .put("dnsPrefix", handle.name())
            .put("fqdn", handle.host().endpoint().getHost())
            .put("nodeResourceGroup", "MC_" + handle.name())
            .put("resourceUID", UUID.randomUUID().toString());
    properties.putObject("powerState").put("code", "Running");
    properties.putObject("aadProfile").put("managed", true).put("enableAzureRBAC", true);
    properties
        .putObject("oidcIssuerProfile")
        .put("enabled", true)
        .put("issuerURL", handle.issuer());
    properties.putObject("securityProfile").putObject("workloadIdentity").put("enabled", true);
    cluster.putObject("sku").put("name", "Base").put("tier", "Free");
    store.put(handle.id(), cluster);
    handles.put(Ids.lower(handle.id()), handle);
    tenant.pools.add(handle.poolId("system"), Json.object().put("mode", "System").put("count", 3));
    touch(handle.id());
  }

  Response handle(ArmRequest request) {
    return switch (request.verb()) {
      case "LIST" ->
          tenant.page(
              request,
              store.under(request.scope()).stream()
                  .map(cluster -> view(cluster.path("id").asText()))
                  .toList());
      case "GET" -> Response.json(200, view(request.id()));
      case "PUT" -> update(request);
      case "POST" -> userCredential(request.parent());
      default -> throw request.unsupported();
    };
  }

  /** An operation on the cluster changes its etag, and those of all its pools. */
  void touch(String id) {
    store.get(id).ifPresent(cluster -> cluster.put("eTag", UUID.randomUUID().toString()));
    for (var pool : tenant.pools.store.under(id)) {
      AgentPools.touch(pool.withObjectProperty("properties"));
    }
  }

  private ObjectNode view(String id) {
    var cluster = store.require(id).deepCopy();
    var profiles = cluster.withObjectProperty("properties").putArray("agentPoolProfiles");
    for (var pool : tenant.pools.store.under(id)) {
      profiles.add(pool.withObjectProperty("properties").deepCopy().set("name", pool.get("name")));
    }
    return cluster;
  }

  private Response update(ArmRequest request) {
    var id = request.id();
    var cluster = store.require(id);
    Operations.checkEtag(request, Optional.of(cluster.path("eTag").asText()));
    tenant.operations.requireIdle(id);
    var before = cluster.withObjectProperty("properties");
    var wanted = request.body().withObjectProperty("properties");
    boolean issuer = wanted.at(OIDC_ISSUER).asBoolean();
    if (!issuer && before.at(OIDC_ISSUER).asBoolean()) {
      throw ArmError.ofAks(400, "OIDCIssuerFeatureDisableNotAllowed", "It cannot be disabled.");
    }
    if (!issuer && wanted.at(WORKLOAD_IDENTITY).asBoolean()) {
      throw ArmError.ofAks(400, "WorkloadIdentityRequiresOIDCIssuer", "Enable the OIDC issuer.");
    }
    if (issuer) {
      wanted.withObjectProperty("oidcIssuerProfile").put("issuerURL", handle(id).issuer());
    }
    READ_ONLY.forEach(field -> wanted.set(field, before.get(field)));
    wanted.put("provisioningState", "Succeeded").remove("agentPoolProfiles");
    before.put("provisioningState", "Updating");
    touch(id);
    return tenant.operations.start(
        request,
        id,
        Response.json(200, view(id)),
        () -> {
          cluster.set("properties", wanted);
          touch(id);
        });
  }

  private Response userCredential(String id) {
    boolean entra = store.require(id).at("/properties/aadProfile/managed").asBoolean();
    var kubeconfig = entra ? handle(id).kubeloginKubeconfig() : handle(id).host().adminKubeconfig();
    var body = Json.object();
    body.putArray("kubeconfigs")
        .addObject()
        .put("name", "clusterUser")
        .put("value", kubeconfig.getBytes(UTF_8));
    return Response.json(200, body);
  }

  private AksCluster handle(String id) {
    return handles.get(Ids.lower(id));
  }
}
