package io.coraloperator.sandbox.oci;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Compute's instance pools. Scaling takes no time. */
public final class InstancePools {
  private final Tenancy tenancy;
  private final Map<String, ObjectNode> byId = new ConcurrentHashMap<>();

  InstancePools(Tenancy tenancy) {
    this.tenancy = tenancy;
  }

  /** Somebody else's pool, as OCI will go on showing it. */
  public ObjectNode add(String name, int size) {
    var id = OciCloud.ocid("instancepool", "iad");
    byId.put(
        id,
        Json.object()
            .put("id", id)
            .put("compartmentId", tenancy.compartment())
            .put("displayName", name)
            .put("size", size)
            .put("lifecycleState", "RUNNING"));
    return byId.get(id);
  }

  Response list(OciRequest request) {
    return request.page(List.copyOf(byId.values()), pool -> request.selects(pool, "compartmentId"));
  }

  Response get(OciRequest request) {
    return OciRequest.found(require(request));
  }

  Response update(OciRequest request) {
    return OciRequest.found(require(request).setAll(request.body()));
  }

  Response terminate(OciRequest request) {
    require(request).put("lifecycleState", "TERMINATED");
    return Response.empty(204);
  }

  private ObjectNode require(OciRequest request) {
    var pool =
        Optional.ofNullable(byId.get(request.id())).orElseThrow(OciError::notAuthorizedOrNotFound);
    request.requireEtagOf(pool);
    return pool;
  }
}
