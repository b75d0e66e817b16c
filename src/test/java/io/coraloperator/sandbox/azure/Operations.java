package io.coraloperator.sandbox.azure;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * AKS's long operations. Each blocks its whole cluster, and ends at the first look after its time.
 */
final class Operations {
  private final Tenant tenant;
  private final Map<String, Operation> runningByCluster = new HashMap<>();
  private final Set<String> finished = new HashSet<>();

  private record Operation(String id, Instant end, Runnable finish) {}

  Operations(Tenant tenant) {
    this.tenant = tenant;
  }

  void requireIdle(String cluster) {
    if (runningByCluster.containsKey(Ids.lower(cluster))) {
      throw ArmError.ofAks(
          409,
          "OperationNotAllowed",
          "Operation is not allowed: another operation is in progress.");
    }
  }

  /** Starts the operation that a request asks for, and says in the reply where to poll it. */
  Response start(ArmRequest request, String cluster, Response reply, Runnable finish) {
    var id = start(cluster, request.lag(tenant.behaviour().operationTime), finish);
    return reply.withHeader(
        "Azure-AsyncOperation",
        "%s/subscriptions/%s/providers/Microsoft.ContainerService/locations/%s/operations/%s?api-version=2025-03-01&c=%s"
            .formatted(
                tenant.endpoint(),
                request.subscription(),
                ManagedClusters.LOCATION,
                id,
                "signed".repeat(500)));
  }

  String start(String cluster, Duration time, Runnable finish) {
    var operation =
        new Operation(UUID.randomUUID().toString(), SandboxClock.now().plus(time), finish);
    runningByCluster.put(Ids.lower(cluster), operation);
    return operation.id();
  }

  void finishDue() {
    var now = SandboxClock.now();
    for (var running = runningByCluster.values().iterator(); running.hasNext(); ) {
      var operation = running.next();
      if (!operation.end().isAfter(now)) {
        running.remove();
        finished.add(operation.id());
        operation.finish().run();
      }
    }
  }

  Response handle(ArmRequest request) {
    var status = finished.contains(request.name()) ? "Succeeded" : "ProvisioningControlPlane";
    return Response.json(200, Json.object().put("name", request.name()).put("status", status));
  }

  static void checkEtag(ArmRequest request, Optional<String> current) {
    var wanted = request.http().header("If-Match");
    if ((wanted.isPresent() && !wanted.equals(current))
        || (request.http().header("If-None-Match").isPresent() && current.isPresent())) {
      throw ArmError.ofAks(412, "PreconditionFailed", "The eTag does not match the resource's.");
    }
  }
}
