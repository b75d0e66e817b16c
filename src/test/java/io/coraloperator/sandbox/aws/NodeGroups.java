package io.coraloperator.sandbox.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.coraloperator.sandbox.http.Json;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A cluster's managed node groups. */
final class NodeGroups {

  private static final String ALL = "/node-groups";
  private static final String ONE = ALL + "/*";

  static final List<EksRoute> ROUTES =
      List.of(
          EksRoute.of("CreateNodegroup", "POST", ALL, (c, r) -> c.nodeGroups.create(r)),
          EksRoute.of("ListNodegroups", "GET", ALL, (c, r) -> c.nodeGroups.byName.list(r)),
          EksRoute.of("DescribeNodegroup", "GET", ONE, (c, r) -> c.nodeGroups.byName.describe(r)),
          EksRoute.of(
              "UpdateNodegroupConfig",
              "POST",
              ONE + "/update-config",
              (c, r) -> c.nodeGroups.updateConfig(r)),
          EksRoute.of(
              "UpdateNodegroupVersion",
              "POST",
              ONE + "/update-version",
              (c, r) -> c.nodeGroups.updateVersion(r)),
          EksRoute.of("DeleteNodegroup", "DELETE", ONE, (c, r) -> c.nodeGroups.delete(r)));

  private final EksCluster cluster;
  final Resources byName = new Resources("nodegroup", "nodegroups");

  NodeGroups(EksCluster cluster) {
    this.cluster = cluster;
  }

  private JsonNode create(EksRequest request) {
    String name = request.required("nodegroupName");
    if (!name.matches("[0-9A-Za-z][\\w-]{0,62}")) {
      throw AwsError.invalid("The nodegroup name parameter contains invalid characters.");
    }
    if (byName.has(name)) {
      throw AwsError.inUse("NodeGroup already exists with name " + name);
    }
    ObjectNode group =
        Json.object()
            .put("version", cluster.version())
            .put("capacityType", "ON_DEMAND")
            .put("amiType", "AL2023_x86_64_STANDARD");
    group.putObject("updateConfig").put("maxUnavailable", 1);
    group.setAll(request.body().<ObjectNode>deepCopy());
    refuseVersionOfCustomImage(group, request);
    if (!group.path("version").asText().equals(cluster.version())) {
      throw AwsError.invalid(
          "A new node group must have the cluster's Kubernetes version " + cluster.version());
    }
    if (group.get("launchTemplate") instanceof ObjectNode template) {
      // EKS reports all three, whichever it was given.
      Map.of("id", "lt-0123456789abcdef0", "name", "nodes", "version", "1")
          .forEach((field, value) -> template.putIfAbsent(field, new TextNode(value)));
    } else {
      group.putIfAbsent("diskSize", Json.tree(20));
      group.putIfAbsent("instanceTypes", Json.tree(List.of("t3.medium")));
    }
    group.remove("clientRequestToken");
    group.put("releaseVersion", release(request, cluster.version()));
    group
        .put("clusterName", cluster.name())
        .put("nodegroupArn", cluster.arnOf("nodegroup", name + "/" + UUID.randomUUID()))
        .put("status", "CREATING")
        .put("createdAt", Timeline.epochSecond())
        .set("tags", request.tags());
    ObjectNode defaults = Json.object().put("minSize", 1).put("maxSize", 2).put("desiredSize", 2);
    group.set("scalingConfig", scaled(defaults, request));
    byName.put(name, group);
    later(() -> group.put("status", "ACTIVE"));
    return byName.show(group);
  }

  private JsonNode updateConfig(EksRequest request) {
    ObjectNode group = byName.get(request.id());
    ObjectNode scaling = scaled(group.withObjectProperty("scalingConfig"), request);
    JsonNode body = request.body();
    if (Stream.of("scalingConfig", "labels", "taints", "updateConfig", "nodeRepairConfig")
        .noneMatch(body::has)) {
      throw AwsError.invalid("No changes needed for the node group.");
    }
    List<JsonNode> set = body.at("/taints/addOrUpdateTaints").valueStream().toList();
    List<JsonNode> gone = body.at("/taints/removeTaints").valueStream().toList();
    if (set.stream().anyMatch(taint -> isAmong(taint, gone))) {
      throw AwsError.invalid("A taint cannot be both updated and removed.");
    }
    return cluster.updates.start(
        group,
        "ConfigUpdate",
        "ACTIVE",
        cluster.account().lags().nodeGroup,
        () -> {
          group.set("scalingConfig", scaling);
          ObjectNode labels = group.withObjectProperty("labels");
          body.at("/labels/removeLabels").forEach(key -> labels.remove(key.asText()));
          body.at("/labels/addOrUpdateLabels").forEachEntry(labels::set);
          group
              .withArrayProperty("taints")
              .removeIf(taint -> isAmong(taint, set) || isAmong(taint, gone))
              .addAll(set);
          Stream.of("updateConfig", "nodeRepairConfig")
              .filter(body::has)
              .forEach(field -> group.set(field, body.get(field)));
        });
  }

  /** With no version in the request, the group goes to the cluster's. */
  private JsonNode updateVersion(EksRequest request) {
    ObjectNode group = byName.get(request.id());
    refuseVersionOfCustomImage(group, request);
    String version = request.body().path("version").asText(cluster.version());
    if (!version.equals(cluster.version()) && !version.equals(group.path("version").asText())) {
      throw AwsError.invalid(
          "Nodegroup Kubernetes version should be equal to Cluster kubernetes version %s or NodeGroup kubernetes version %s"
              .formatted(cluster.version(), group.path("version").asText()));
    }
    String release = release(request, version);
    return cluster.updates.start(
        group,
        "VersionUpdate",
        "ACTIVE",
        cluster.account().lags().nodeGroup,
        () -> {
          group.put("version", version).put("releaseVersion", release);
          if (request.body().get("launchTemplate") instanceof ObjectNode template) {
            group.withObjectProperty("launchTemplate").setAll(template);
          }
        });
  }

  /** The latest, unless the request names one. */
  private static String release(EksRequest request, String version) {
    String release = request.body().path("releaseVersion").asText(version + ".2-20261201");
    if (!release.startsWith(version + ".")) {
      throw AwsError.invalid(
          "Requested release version %s is not valid for kubernetes version %s."
              .formatted(release, version));
    }
    return release;
  }

  private static void refuseVersionOfCustomImage(JsonNode group, EksRequest request) {
    if (group.path("amiType").asText().equals("CUSTOM") && request.body().has("version")) {
      throw AwsError.invalid(
          "You cannot specify the field kubernetesVersion when using custom AMIs.");
    }
  }

  private static boolean isAmong(JsonNode taint, List<JsonNode> taints) {
    return taints.stream()
        .anyMatch(
            other ->
                other.path("key").equals(taint.path("key"))
                    && other.path("effect").equals(taint.path("effect")));
  }

  /** A request may give some of the sizes, but EKS moves none of the others to make them fit. */
  private static ObjectNode scaled(ObjectNode current, EksRequest request) {
    ObjectNode scaling = current.deepCopy();
    if (request.body().get("scalingConfig") instanceof ObjectNode asked) {
      scaling.setAll(asked);
    }
    int min = scaling.path("minSize").asInt();
    int max = scaling.path("maxSize").asInt();
    int desired = scaling.path("desiredSize").asInt();
    if (min > desired) {
      throw AwsError.invalid(
          "Minimum capacity %d can't be greater than desired size %d".formatted(min, desired));
    }
    if (desired > max) {
      throw AwsError.invalid(
          "Desired capacity %d can't be greater than max size %d".formatted(desired, max));
    }
    if (request.body().at("/updateConfig/maxUnavailable").asInt() > max) {
      throw AwsError.invalid(
          "max-unavailable must be within the range 1 and max size of the node group");
    }
    return scaling;
  }

  private JsonNode delete(EksRequest request) {
    ObjectNode group = byName.get(request.id()).put("status", "DELETING");
    later(() -> byName.remove(request.id()));
    return byName.show(group);
  }

  private void later(Runnable effect) {
    cluster.timeline.after(cluster.account().lags().nodeGroup, effect);
  }
}
