package io.coraloperator.sandbox.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The long operations of Kubernetes Engine. Each ends at the first call after its time. */
final class WorkRequests {
  Duration duration = Duration.ofMillis(300);
  String failure;

  private record Work(
      ObjectNode json, Instant due, Optional<String> failure, Consumer<Boolean> finish) {
    boolean isRunning() {
      return json.path("status").asText().equals("IN_PROGRESS");
    }
  }

  private final List<Work> all = new ArrayList<>();

  /** {@code finish} is told whether the work succeeded. */
  Response start(String operation, JsonNode pool, Consumer<Boolean> finish) {
    var id = OciCloud.ocid("clustersworkrequest", "iad");
    var json =
        Json.object()
            .put("id", id)
            .put("operationType", operation)
            .put("status", "IN_PROGRESS")
            .put("compartmentId", pool.path("compartmentId").asText())
            .put("timeAccepted", SandboxClock.now().truncatedTo(ChronoUnit.MILLIS).toString());
    json.putArray("resources")
        .addObject()
        .put("entityType", "nodepool")
        .put("actionType", "IN_PROGRESS")
        .put("identifier", pool.path("id").asText());
    all.add(
        new Work(json, SandboxClock.now().plus(duration), Optional.ofNullable(failure), finish));
    return Response.empty(202).withHeader("opc-work-request-id", id);
  }

  void finishDue() {
    for (var work : all) {
      if (work.isRunning() && !work.due().isAfter(SandboxClock.now())) {
        work.json()
            .put("status", work.failure().isEmpty() ? "SUCCEEDED" : "FAILED")
            .put("timeFinished", work.due().truncatedTo(ChronoUnit.MILLIS).toString());
        work.finish().accept(work.failure().isEmpty());
      }
    }
  }

  Response get(OciRequest request) {
    return all.stream()
        .map(Work::json)
        .filter(work -> work.path("id").asText().equals(request.id()))
        .findFirst()
        .map(OciRequest::found)
        .orElseThrow(OciError::notAuthorizedOrNotFound);
  }

  Response errors(OciRequest request) {
    var compartment = request.required("compartmentId");
    var work =
        all.stream()
            .filter(
                it ->
                    it.json().path("id").asText().equals(request.id())
                        && it.json().path("compartmentId").asText().equals(compartment))
            .findFirst()
            .orElseThrow(OciError::notAuthorizedOrNotFound);
    var errors = Json.MAPPER.createArrayNode();
    work.failure()
        .filter(_ -> !work.isRunning())
        .ifPresent(
            message -> errors.addObject().put("code", "InternalError").put("message", message));
    return Response.json(200, errors);
  }
}
