package io.coraloperator.sandbox.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A cluster's managed add-ons. */
final class Addons {
  static final String POD_IDENTITY_AGENT = "eks-pod-identity-agent";

  static final List<EksRoute> ROUTES =
      List.of(
          EksRoute.of("CreateAddon", "POST", "/addons", (c, r) -> c.addons.create(r)),
          EksRoute.of("ListAddons", "GET", "/addons", (c, r) -> c.addons.byName.list(r)),
          EksRoute.of("DescribeAddon", "GET", "/addons/*", (c, r) -> c.addons.byName.describe(r)),
          EksRoute.of("UpdateAddon", "POST", "/addons/*/update", (c, r) -> c.addons.update(r)),
          EksRoute.of("DeleteAddon", "DELETE", "/addons/*", (c, r) -> c.addons.delete(r)));

  private final EksCluster cluster;
  final Resources byName = new Resources("addon", "addons");
  int refusals;

  Addons(EksCluster cluster) {
    this.cluster = cluster;
  }

  boolean runs(String name) {
    return byName.has(name)
        && List.of("ACTIVE", "UPDATING", "DEGRADED")
            .contains(byName.get(name).path("status").asText());
  }

  private JsonNode create(EksRequest request) {
    String name = request.required("addonName");
    String version = AddonCatalog.version(name, request.body().path("addonVersion").asText());
    if (byName.has(name)) {
      throw AwsError.inUse("Addon already exists.");
    }
    requireKnownAccounts(name, request);
    ObjectNode addon =
        Json.object()
            .put("addonName", name)
            .put("clusterName", cluster.name())
            .put("addonArn", cluster.arnOf("addon", name + "/" + UUID.randomUUID()))
            .put("addonVersion", version)
            .put("status", "CREATING")
            .put("createdAt", Timeline.epochSecond())
            .put("modifiedAt", Timeline.epochSecond())
            .set("tags", request.tags());
    edit(addon, request);
    byName.put(name, addon);
    cluster.timeline.after(cluster.account().lags().addon, () -> endCreation(name, addon));
    return byName.show(addon);
  }

  private void endCreation(String name, ObjectNode addon) {
    addon.put("status", "ACTIVE");
    if (refusals > 0) {
      refusals--;
      byName.setHealth(
          name,
          "CREATE_FAILED",
          "AdmissionRequestDenied",
          "Internal error occurred: failed calling webhook \"mservice.elbv2.k8s.aws\": no endpoints available for service");
    }
  }

  private JsonNode update(EksRequest request) {
    ObjectNode addon = byName.get(request.id());
    if (addon.path("status").asText().equals("CREATE_FAILED")) {
      throw AwsError.invalid("Addon cannot be updated as it is in CREATE_FAILED state.");
    }
    requireKnownAccounts(request.id(), request);
    return cluster.updates.start(
        addon,
        "AddonUpdate",
        "UPDATE_FAILED",
        cluster.account().lags().addon,
        () -> edit(addon, request));
  }

  private static void requireKnownAccounts(String name, EksRequest request) {
    for (String account :
        request.body().path("podIdentityAssociations").findValuesAsText("serviceAccount")) {
      if (!AddonCatalog.serviceAccounts(name).contains(account)) {
        throw AwsError.invalid(
            "Service account %s in pod identity configuration is not supported for addon %s"
                .formatted(account, name));
      }
    }
  }

  /** An omitted role is dropped, while any other omitted field is kept. */
  private void edit(ObjectNode addon, EksRequest request) {
    if (request.body().has("podIdentityAssociations")) {
      addon.set(
          "podIdentityAssociations",
          cluster.associations.replaceOwnedBy(
              addon.path("addonArn").asText(), request.body().get("podIdentityAssociations")));
    }
    addon.remove("serviceAccountRoleArn");
    addon.putObject("health").putArray("issues");
    Stream.of("addonVersion", "configurationValues", "serviceAccountRoleArn")
        .filter(request.body()::has)
        .forEach(field -> addon.put(field, request.required(field).stripTrailing()));
  }

  private JsonNode delete(EksRequest request) {
    ObjectNode addon = byName.get(request.id()).put("status", "DELETING");
    if (!request.parameter("preserve").equals("true")) {
      cluster.associations.replaceOwnedBy(addon.path("addonArn").asText(), Json.object());
    }
    cluster.timeline.after(cluster.account().lags().addon, () -> byName.remove(request.id()));
    return byName.show(addon);
  }
}
