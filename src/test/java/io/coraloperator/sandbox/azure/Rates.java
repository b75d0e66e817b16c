package io.coraloperator.sandbox.azure;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Azure's published request rates, as token buckets. */
final class Rates {
  private static final String SUBSCRIPTION = "SubscriptionRequestsThrottled";
  private static final String AKS = "Throttled";
  private static final String IDENTITY = "TooManyRequests";

  private final Behaviour behaviour;
  private final Map<String, Level> levels = new HashMap<>();

  private record Limit(String code, String bucket, double burst, double perSecond) {}

  private record Level(double tokens, Instant time) {}

  Rates(Behaviour behaviour) {
    this.behaviour = behaviour;
  }

  Optional<Response> refusal(ArmRequest request) {
    if (!behaviour.publishedRates) {
      return Optional.empty();
    }
    var now = SandboxClock.now();
    var limits = limits(request);
    for (var limit : limits) {
      double missing = 1 - tokens(limit, now);
      if (missing > 0) {
        var wait = Duration.ofMillis((long) Math.ceil(1000 * missing / limit.perSecond()));
        return Optional.of(ArmError.throttled(limit.code(), wait));
      }
    }
    limits.forEach(limit -> levels.put(limit.bucket(), new Level(tokens(limit, now) - 1, now)));
    return Optional.empty();
  }

  private double tokens(Limit limit, Instant now) {
    var level = levels.getOrDefault(limit.bucket(), new Level(limit.burst(), now));
    return Math.min(
        limit.burst(),
        level.tokens() + Duration.between(level.time(), now).toNanos() / 1e9 * limit.perSecond());
  }

  private static List<Limit> limits(ArmRequest request) {
    var subscription = request.subscription();
    var limits = new ArrayList<Limit>();
    limits.add(
        switch (request.verb()) {
          case "GET", "LIST" -> new Limit(SUBSCRIPTION, "read " + subscription, 250, 25);
          case "DELETE" -> new Limit(SUBSCRIPTION, "delete " + subscription, 200, 10);
          default -> new Limit(SUBSCRIPTION, "write " + subscription, 200, 10);
        });
    switch (Ids.lower(request.segments().getFirst())) {
      case "microsoft.containerservice" -> limits.add(aks(request));
      case "microsoft.managedidentity" ->
          limits.addAll(
              switch (request.verb()) {
                case "GET" -> identity(request, 30, 10, 0.5);
                case "LIST" -> identity(request, 15, 5, 0.25);
                default -> identity(request, 10, 2, 0.25);
              });
      default -> {}
    }
    return limits;
  }

  private static Limit aks(ArmRequest request) {
    var id = Ids.lower(request.id());
    return switch (Ids.lower(request.verb() + " " + request.type())) {
      case "put agentpools", "put managedclusters" -> new Limit(AKS, "put " + id, 20, 1 / 60.0);
      case "get managedclusters" -> new Limit(AKS, "get " + id, 60, 1);
      case "get operations" -> new Limit(AKS, "operations " + request.subscription(), 200, 2);
      default -> new Limit(AKS, "aks " + request.subscription(), 60, 1);
    };
  }

  /** No burst is published for these, so each allows one second's worth, and at least one call. */
  private static List<Limit> identity(
      ArmRequest request, double tenant, double subscription, double resource) {
    var bucket = "identity " + request.verb();
    return List.of(
        new Limit(IDENTITY, bucket, tenant, tenant),
        new Limit(IDENTITY, bucket + request.subscription(), subscription, subscription),
        new Limit(IDENTITY, bucket + Ids.lower(request.id()), 1, resource));
  }
}
