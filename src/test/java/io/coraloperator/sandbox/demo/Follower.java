package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Prints each change of a Ready condition in the management cluster. */
final class Follower {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private final Management management;
  private final Map<String, String> lastShown = new HashMap<>();
  private final Instant start = Instant.now();

  Follower(Management management) {
    this.management = management;
  }

  boolean untilAllAreReady() throws InterruptedException {
    return until(
        resources ->
            !resources.isEmpty()
                && resources.stream().allMatch(resource -> has(resource, "Reconciled")));
  }

  /** False if time runs out first. */
  boolean until(Predicate<List<JsonNode>> done) throws InterruptedException {
    for (var end = Instant.now().plus(LIMIT);
        Instant.now().isBefore(end);
        Thread.sleep(Duration.ofMillis(500))) {
      var resources =
          Json.parse(management.kubectl("get", "coral", "--all-namespaces", "-o=json"))
              .path("items")
              .valueStream()
              .toList();
      resources.forEach(this::show);
      if (done.test(resources)) {
        return true;
      }
    }
    return false;
  }

  /** Only a status of the present spec counts. */
  static boolean has(JsonNode resource, String reason) {
    return resource.at("/status/observedGeneration").equals(resource.at("/metadata/generation"))
        && ready(resource).filter(it -> it.getReason().equals(reason)).isPresent();
  }

  private void show(JsonNode resource) {
    var state = ready(resource).map(it -> it.getReason() + ": " + it.getMessage());
    if (state.isPresent()
        && !state.get().equals(lastShown.put(resource.at("/metadata/uid").asText(), state.get()))) {
      System.out.printf(
          "%5.1f s  %-12s %s%n",
          Duration.between(start, Instant.now()).toMillis() / 1000.0,
          resource.at("/metadata/name").asText(),
          state.get());
    }
  }

  private static Optional<Condition> ready(JsonNode resource) {
    return KubeObject.conditions(resource).stream()
        .filter(it -> it.getType().equals("Ready"))
        .findFirst();
  }
}
