package io.coraloperator.cloud.azure;

import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.plan.Waits;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Predicate;
import reactor.core.publisher.Mono;

/**
 * Makes one account's calls to Resource Manager: past the subscription's throttle, within the
 * deadline, and with every failure as a {@link Problem}. Each names the role action that it needs.
 */
public final class Arm {

  private final SignIn signIn;
  private final CloudTraffic traffic;
  private final RateLimits limits;

  Arm(SignIn signIn, CloudTraffic traffic) {
    this.signIn = signIn;
    this.traffic = traffic;
    this.limits = new RateLimits(signIn.tenantId, traffic.clock());
  }

  InstantSource clock() {
    return traffic.clock();
  }

  public static Predicate<Throwable> hasCode(String code) {
    return error -> Refusal.of(error).filter(refusal -> refusal.code().equals(code)).isPresent();
  }

  public <T> T call(String action, String scope, Mono<T> request) {
    return send(action, scope, request).orElseThrow();
  }

  public void run(String action, String scope, Mono<?> request) {
    call(action, scope, request.then(Mono.just(true)));
  }

  /** Empty if the resource, or what holds it, does not exist. */
  public <T> Optional<T> find(String action, String scope, Mono<T> request) {
    return send(action, scope, request.onErrorComplete(Arm::isAbsence));
  }

  public void delete(String action, String scope, Mono<?> request) {
    run(action, scope, request.onErrorComplete(Arm::isAbsence));
  }

  private <T> Optional<T> send(String action, String scope, Mono<T> request) {
    limits.check(action, scope);
    Duration wait = limits.reserve(action, scope);
    if (wait.isPositive()) {
      // A step that came back later would start again from its first call, so one that makes two
      // paced calls would never get past the second.
      Waits.mayHang(() -> Mono.delay(wait).blockOptional());
      limits.check(action, scope);
    }
    traffic.cloudCall(signIn.account, provider(action));
    return request
        .timeout(Transport.DEADLINE)
        .onErrorMap(error -> explain(error, action, scope))
        .blockOptional();
  }

  private Throwable explain(Throwable error, String action, String scope) {
    Refusal refusal = Refusal.of(error).orElse(null);
    if (refusal == null) {
      return Transport.noAnswer(signIn.resourceManager, error)
          .map(Throwable.class::cast)
          .orElse(error);
    }
    if (refusal.status() == 429) {
      traffic.cloudThrottle(signIn.account, provider(action));
      return limits.throttled(refusal, action, scope);
    }
    return refusal.explain(signIn, action, scope);
  }

  private static boolean isAbsence(Throwable error) {
    return Refusal.of(error).filter(Refusal::isAbsence).isPresent();
  }

  private static String provider(String action) {
    return action.substring(0, action.indexOf('/'));
  }
}
