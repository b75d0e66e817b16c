package io.coraloperator.scenario;

import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.azure.ArmError;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Seeded faults on every simulator: throttling, 5xx, dropped connections and lost replies. */
final class Weather implements AutoCloseable {
  /** Each fault in a row doubles the back-off, so their number is kept small. */
  private static final int FAULTS = 5;

  private final List<Traffic.Fault> faults = new ArrayList<>();
  private final Map<String, AtomicInteger> occurrences = new ConcurrentHashMap<>();

  Weather(Traffic traffic, long seed) {
    Predicate<Call> aws = call -> Set.of("iam", "eks", "autoscaling").contains(call.service());
    Predicate<Call> arm = call -> call.service().equals("arm");
    faults.add(traffic.on(by(seed, "lost reply", 4, Call::write)).times(FAULTS).dropReply());
    faults.add(traffic.on(by(seed, "dropped", 60, _ -> true)).times(2).disconnect());
    faults.add(
        traffic
            .on(by(seed, "5xx", 60, _ -> true))
            .times(2)
            .answer(Response.text(503, "unavailable")));
    faults.add(
        traffic
            .on(by(seed, "throttled", 8, aws.and(call -> call.service().equals("eks"))))
            .times(1)
            .answer(AwsError.throttled("eks").from("eks")));
    faults.add(
        traffic
            .on(by(seed, "wait", 8, aws.and(call -> call.service().equals("iam"))))
            .times(1)
            .answer(AwsError.throttled("iam").from("iam").withHeader("Retry-After", "1")));
    faults.add(
        traffic
            .on(by(seed, "throttled", 8, arm))
            .times(1)
            .answer(
                Response.json(
                    429, "{\"error\": {\"code\": \"Throttled\", \"message\": \"Slow down.\"}}")));
    faults.add(
        traffic
            .on(by(seed, "wait", 8, arm))
            .times(1)
            .answer(ArmError.throttled("SubscriptionRequestsThrottled", Duration.ofSeconds(1))));
  }

  /** Strikes one call in so many, chosen by what the call is and not by when it comes. */
  private Predicate<Call> by(long seed, String fault, int oneIn, Predicate<Call> which) {
    return which.and(
        call -> {
          var key = fault + " " + call.service() + " " + call.operation();
          int occurrence =
              occurrences.computeIfAbsent(key, _ -> new AtomicInteger()).incrementAndGet();
          return new SplittableRandom(Objects.hash(seed, key, occurrence)).nextInt(oneIn) == 0;
        });
  }

  int hits() {
    return faults.stream().mapToInt(Traffic.Fault::hits).sum();
  }

  @Override
  public void close() {
    faults.forEach(Traffic.Fault::close);
  }
}
