package io.coraloperator.bench;

import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.waves.Member;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One cluster at a time, on a real API server, with an operator that has been running. */
class OneClusterBench extends Benchmark {
  private static final int RUNS = 5;
  private static final int WARM_UP = 3;

  private Target target;

  private Target freshTarget() {
    if (target != null) {
      target.close();
    }
    target = leaseTarget();
    return target;
  }

  private List<Member> one(String cloud) {
    return cloud.equals("EKS")
        ? eksMembers(1, this::freshTarget)
        : aksMembers(sandbox.azure().newTenant(), 1, this::freshTarget);
  }

  /**
   * A touch of the account's Secret starts the same reconcile as the interval does. The operator
   * times it.
   */
  private double unaskedCheck(Member member) {
    double before = reconcileTimer("CoralCluster", "sum");
    new KubeObject(management().server(), "v1", "Secret", namespace, member.account())
        .annotate("touched", UUID.randomUUID().toString());
    return awaitValue(
        "the reconcile",
        () -> {
          LockSupport.parkNanos(200_000_000);
          return Optional.of(reconcileTimer("CoralCluster", "sum") - before)
              .filter(took -> took > 0);
        });
  }

  private double onboardAndLeave(String cloud) {
    var members = one(cloud);
    double took = onboard(members);
    disconnect(members);
    return took;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void besideThePeer(boolean lag) {
    median(WARM_UP, () -> onboardAndLeave("EKS"));
    traffic.on(CLOUD).delay(lag ? CLOUD_LAG : Duration.ZERO);

    double ours = median(RUNS, () -> onboardAndLeave("EKS"));
    double peer = median(3, () -> new Peer(sandbox, eksFleet(1, this::freshTarget)).onboard());

    report(
        "One EKS cluster, apply to Ready" + (lag ? ", with lag" : ""),
        lag ? "3x the peer" : "1.2 s; 10x the peer",
        "%.2f s; peer %.1f s; %.1fx",
        ours,
        peer,
        peer / ours);
  }

  @Test
  void theFirstAfterAStart() {
    double ours =
        median(
            3,
            () -> {
              operator().restart();
              return onboardAndLeave("EKS");
            });
    double peer = median(3, () -> new Peer(sandbox, eksFleet(1, this::freshTarget)).onboard());
    report(
        "The first EKS cluster after a start",
        "10x the peer",
        "%.2f s; peer %.1f s; %.1fx",
        ours,
        peer,
        peer / ours);
  }

  @ParameterizedTest
  @ValueSource(strings = {"EKS", "AKS"})
  void aWholeLife(String cloud) {
    median(WARM_UP, () -> onboardAndLeave(cloud));
    var members = one(cloud);
    double plan =
        seconds(
            () -> {
              declare(members, "Plan");
              awaitAll(members, "ChangesPending");
            });
    double apply = change(members, "{mode: Apply}", "Reconciled");

    median(30, () -> check(members));
    double asked = median(21, () -> check(members));
    var helmRuns = operator().helmRuns().size();

    double settled = median(21, () -> unaskedCheck(members.getFirst()));
    var mark = traffic.mark();
    unaskedCheck(members.getFirst());

    report(
        "Check of one settled " + cloud + " cluster",
        "100 ms; %d cloud calls; no write or process".formatted(cloud.equals("EKS") ? 8 : 5),
        "%.0f ms (%.0f ms when asked for, with its pull and status write); %d cloud calls; %d writes; %d processes",
        settled * 1000,
        asked * 1000,
        traffic.since(mark, CLOUD).size(),
        traffic.writes(mark).size(),
        operator().helmRuns().size() - helmRuns);

    double upgrade = change(members, "{agent: {chart: {version: 1.1.0}}}", "Reconciled");
    report(
        "One " + cloud + " cluster: plan, apply, upgrade, disconnect",
        "",
        "%.2f s, %.2f s, %.2f s, %.2f s",
        plan,
        apply,
        upgrade,
        disconnect(members));
  }
}
