package io.coraloperator.sandbox.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A cluster's Pod Identity associations. */
final class Associations {
  static final String SERVICE = "pods.eks.amazonaws.com";
  private static final String ALL = "/pod-identity-associations";
  private static final String ONE = ALL + "/*";

  static final List<EksRoute> ROUTES =
      List.of(
          EksRoute.of(
              "CreatePodIdentityAssociation", "POST", ALL, (c, r) -> c.associations.create(r)),
          EksRoute.of("ListPodIdentityAssociations", "GET", ALL, (c, r) -> c.associations.list(r)),
          EksRoute.of(
              "DescribePodIdentityAssociation", "GET", ONE, (c, r) -> show(c.associations.get(r))),
          EksRoute.of(
              "UpdatePodIdentityAssociation", "POST", ONE, (c, r) -> c.associations.update(r)),
          EksRoute.of(
              "DeletePodIdentityAssociation", "DELETE", ONE, (c, r) -> c.associations.delete(r)));

  private final EksCluster cluster;
  private final Map<String, ObjectNode> byId = new LinkedHashMap<>();
  private final Map<String, JsonNode> inEffect = new HashMap<>();

  Associations(EksCluster cluster) {
    this.cluster = cluster;
  }

  Stream<ObjectNode> all() {
    return byId.values().stream();
  }

  /** The association as the cluster's webhook knows it, which is later than the API does. */
  Optional<JsonNode> inEffect(String namespace, String serviceAccount) {
    return Optional.ofNullable(inEffect.get(namespace + "/" + serviceAccount));
  }

  /** Gives an add-on exactly these associations, and returns their ARNs. */
  ArrayNode replaceOwnedBy(String addonArn, JsonNode wanted) {
    all()
        .filter(each -> each.path("ownerArn").asText().equals(addonArn))
        .toList()
        .forEach(
            old ->
                delete(
                    new EksRequest(
                        List.of(old.path("associationId").asText()), Map.of(), Json.object())));
    ArrayNode arns = Json.object().arrayNode();
    for (JsonNode each : wanted) {
      JsonNode made =
          create(
                  new EksRequest(
                      List.of(),
                      Map.of(),
                      each.<ObjectNode>deepCopy().put("namespace", "kube-system")))
              .path("association");
      byId.get(made.path("associationId").asText()).put("ownerArn", addonArn);
      arns.add(made.path("associationArn"));
    }
    return arns;
  }

  private JsonNode create(EksRequest request) {
    String id = "a-" + UUID.randomUUID().toString().replace("-", "").substring(0, 17);
    ObjectNode association =
        Json.object()
            .put("clusterName", cluster.name())
            .put("namespace", request.required("namespace"))
            .put("serviceAccount", request.required("serviceAccount"))
            .put("associationId", id)
            .put("associationArn", cluster.arnOf("podidentityassociation", id))
            .put("disableSessionTags", false)
            .put("createdAt", Timeline.epochSecond())
            .set("tags", request.tags());
    if (all().anyMatch(other -> subject(other).equals(subject(association)))) {
      throw AwsError.inUse("Association already exists: " + subject(association));
    }
    request.required("roleArn");
    edit(association, request);
    byId.put(id, association);
    return show(association);
  }

  private JsonNode update(EksRequest request) {
    ObjectNode association = get(request);
    edit(association, request);
    return show(association);
  }

  private void edit(ObjectNode association, EksRequest request) {
    if (request.body().has("roleArn")) {
      checkRole(request.required("roleArn"));
    }
    ObjectNode after = association.deepCopy().setAll((ObjectNode) request.body());
    if (!after.path("policy").asText().isEmpty() && !after.path("disableSessionTags").asBoolean()) {
      throw AwsError.invalid("When policy is specified, disableSessionTags must be set to true");
    }
    Stream.of("roleArn", "targetRoleArn", "disableSessionTags", "policy")
        .filter(request.body()::has)
        .forEach(field -> association.set(field, request.body().get(field)));
    association.put("modifiedAt", Timeline.epochSecond());
    JsonNode edited = association.deepCopy();
    later(() -> inEffect.put(subject(edited), edited));
  }

  private void checkRole(String roleArn) {
    Trust trust =
        cluster
            .account()
            .iamService()
            .trustOf(roleArn)
            .orElseThrow(() -> AwsError.invalid("Role provided in the request does not exist."));
    if (!trust.names(SERVICE, "sts:AssumeRole") || !trust.names(SERVICE, "sts:TagSession")) {
      throw AwsError.invalid("Trust policy of the role provided is invalid.");
    }
  }

  private JsonNode delete(EksRequest request) {
    ObjectNode association = get(request);
    byId.remove(request.id());
    later(() -> inEffect.remove(subject(association)));
    return show(association);
  }

  private JsonNode list(EksRequest request) {
    return request.page(
        "associations",
        all()
            .filter(a -> passes(a, request, "namespace") && passes(a, request, "serviceAccount"))
            .map(
                a ->
                    a.deepCopy()
                        .retain(
                            "clusterName",
                            "namespace",
                            "serviceAccount",
                            "associationId",
                            "associationArn",
                            "ownerArn"))
            .toList());
  }

  private ObjectNode get(EksRequest request) {
    return Optional.ofNullable(byId.get(request.id()))
        .orElseThrow(() -> AwsError.notFound("Association not found: " + request.id()));
  }

  private void later(Runnable effect) {
    cluster.timeline.after(cluster.account().lags().association, effect);
  }

  private static boolean passes(JsonNode association, EksRequest request, String filter) {
    String wanted = request.parameter(filter);
    return wanted.isEmpty() || wanted.equals(association.path(filter).asText());
  }

  private static String subject(JsonNode association) {
    return association.path("namespace").asText()
        + "/"
        + association.path("serviceAccount").asText();
  }

  private static JsonNode show(JsonNode association) {
    return EksRoute.reply("association", association);
  }
}
