package io.coraloperator.bench;

import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.http.Call;
import io.github.bucket4j.Bucket;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Fleets in one subscription or account, while the cloud throttles them. */
class CloudRatesBench extends LightFleetBenchmark {
  /** The real rate is not known. This one is assumed. */
  private static final int IAM_CALLS_A_SECOND = 10;

  @Test
  void aHundredAksClusters() {
    var tenant = sandbox.azure().newTenant();
    tenant.behaviour().pageSize = 100;
    tenant.behaviour().publishedRates = true;
    var members = aksMembers(tenant, 100, light::add);
    var mark = traffic.mark();

    double took = onboard(members);

    // Each cluster needs an identity and its credential, and a subscription gets two such writes a
    // second.
    reportAgainst(
        "100 AKS clusters in one subscription, under Azure's rates",
        took,
        members.size() * 2 / 2.0,
        traffic.since(mark, CLOUD).stream().filter(exchange -> exchange.status() == 429).count());
  }

  @Test
  void aHundredEksClusters() {
    Predicate<Call> iam = call -> call.service().equals("iam");
    var mark = traffic.mark();
    onboard(eks(1));
    int callsOfOne = traffic.since(mark, iam).size();
    var members = eks(Integer.getInteger("fleet", 100));
    var bucket =
        Bucket.builder()
            .addLimit(
                limit ->
                    limit
                        .capacity(2 * IAM_CALLS_A_SECOND)
                        .refillGreedy(IAM_CALLS_A_SECOND, Duration.ofSeconds(1)))
            .build();
    var throttled =
        traffic
            .on(iam.and(_ -> !bucket.tryConsume(1)))
            .answer(AwsError.throttled("iam").from("iam"));

    double took = onboard(members);

    reportAgainst(
        "%d EKS clusters in one account, at %d IAM calls a second"
            .formatted(members.size(), IAM_CALLS_A_SECOND),
        took,
        (double) members.size() * callsOfOne / IAM_CALLS_A_SECOND,
        throttled.hits());
  }

  private static void reportAgainst(String work, double took, double allowed, long throttled) {
    report(
        work,
        "1.25x what the rates allow",
        "%.0f s; the rates allow %.0f s; %.2fx; %d calls throttled",
        took,
        allowed,
        took / allowed,
        throttled);
  }
}
