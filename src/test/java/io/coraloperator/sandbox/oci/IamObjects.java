package io.coraloperator.sandbox.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Response;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The dynamic groups, or the policies, of a tenancy. Names are unique, and lists lag behind writes.
 */
public final class IamObjects {
  private static final Duration LAG = Duration.ofMillis(400);

  private final Tenancy tenancy;
  private final String type;
  private final Consumer<JsonNode> check;
  private final List<String> notListed;
  private final Map<String, ObjectNode> objects = new LinkedHashMap<>();

  /** Tenancies with identity domains leave some fields out of lists. */
  IamObjects(Tenancy tenancy, String type, Consumer<JsonNode> check, List<String> notListed) {
    this.tenancy = tenancy;
    this.type = type;
    this.check = check;
    this.notListed = notListed;
  }

  public List<JsonNode> all() {
    return tenancy.now(
        () -> objects.values().stream().<JsonNode>map(ObjectNode::deepCopy).toList());
  }

  /** Changes every one, as a person in the console would. */
  public void edit(Consumer<ObjectNode> edit) {
    synchronized (tenancy) {
      objects.values().forEach(edit);
    }
  }

  Response list(OciRequest request) {
    tenancy.requireCompartment(request.required("compartmentId"));
    var listed =
        objects.values().stream()
            .filter(
                object ->
                    Instant.parse(object.path("timeCreated").asText())
                        .plus(LAG)
                        .isBefore(SandboxClock.now()))
            .map(object -> object.deepCopy().remove(notListed))
            .toList();
    return request.page(listed, object -> request.selects(object, "compartmentId", "name"));
  }

  Response get(OciRequest request) {
    return OciRequest.found(find(request));
  }

  Response create(OciRequest request) {
    var object = request.body();
    var name = object.path("name").asText();
    tenancy.requireCompartment(object.path("compartmentId").asText());
    if (!name.matches("[\\w.-]{1,100}")
        || !object.path("description").asText().matches(".{1,400}")) {
      throw OciError.invalid("Invalid name or description");
    }
    check.accept(object);
    tenancy.tags.check(object);
    if (objects.values().stream()
        .anyMatch(other -> other.path("name").asText().equalsIgnoreCase(name))) {
      throw new OciError(
          409,
          type.equals("policy") ? "PolicyAlreadyExists" : "NotAuthorizedOrResourceAlreadyExists",
          "'" + name + "' already exists.");
    }
    object
        .put("id", OciCloud.ocid(type, ""))
        .put("lifecycleState", "ACTIVE")
        .put("timeCreated", SandboxClock.now().truncatedTo(ChronoUnit.MILLIS).toString());
    objects.put(object.path("id").asText(), object);
    return OciRequest.found(object);
  }

  Response update(OciRequest request) {
    request.requireEtagOf(find(request));
    ObjectNode next = find(request).deepCopy().setAll(request.body());
    check.accept(next);
    tenancy.tags.check(next);
    objects.put(request.id(), next);
    return OciRequest.found(next);
  }

  Response delete(OciRequest request) {
    request.requireEtagOf(find(request));
    objects.remove(request.id());
    return Response.empty(204);
  }

  private ObjectNode find(OciRequest request) {
    return Optional.ofNullable(objects.get(request.id()))
        .orElseThrow(OciError::notAuthorizedOrNotFound);
  }
}
