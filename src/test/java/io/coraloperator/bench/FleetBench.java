package io.coraloperator.bench;

import io.coraloperator.waves.Member;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fleets from nothing, through their life, and beside the peer. */
class FleetBench extends LightFleetBenchmark {
  private static final int LARGE = Integer.getInteger("fleet", 1000);

  private void warmUp() {
    var members = eks(10);
    onboard(members);
    disconnect(members);
  }

  @Test
  void idle() {
    double start =
        median(
            7,
            () -> {
              operator().kill();
              return seconds(operator()::start);
            });
    report(
        "Idle",
        "ready in 2 s; 160 MiB",
        "%.2f s; %.0f MiB",
        start,
        Usage.mebibytes(sandbox.operator().handle(), "VmRSS"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twentyBesideThePeer(boolean lag) {
    warmUp();
    traffic.on(CLOUD).delay(lag ? CLOUD_LAG : Duration.ZERO);
    double ours = median(3, () -> onboard(eks(20)));
    double theirs = median(3, () -> new Peer(sandbox, eksFleet(20, light::add)).onboard());

    report(
        "20 clusters at once" + (lag ? ", with lag" : ""),
        lag ? "6x the peer" : "3x the peer",
        "%.1f s; peer %.1f s; %.1fx",
        ours,
        theirs,
        theirs / ours);
  }

  @Test
  void aHundredThroughTheirLife() {
    warmUp();
    var members = eks(100);
    double plan =
        seconds(
            () -> {
              declare(members, "Plan");
              awaitAll(members, "ChangesPending");
            });
    double apply = change(members, "{mode: Apply}", "Reconciled");

    var peer = new Peer(sandbox, eksFleet(100, light::add));
    peer.apply();
    for (boolean lag : List.of(false, true)) {
      try (var _ = traffic.on(CLOUD).delay(lag ? CLOUD_LAG : Duration.ZERO)) {
        double ours = cpuOfOneRoundOfChecks(members);
        var before = Usage.of(ProcessHandle.current());
        peer.plan();
        double theirs = Usage.of(ProcessHandle.current()).since(before).children();
        report(
            "Drift check of 100 settled clusters" + (lag ? ", with lag" : ""),
            "1 CPU s; 15x less than terraform plan",
            "%.1f CPU s; peer %.1f CPU s; %.1fx",
            ours,
            theirs,
            theirs / ours);
      }
    }

    double upgrade = change(members, "{agent: {chart: {version: 1.1.0}}}", "Reconciled");
    report(
        "100 clusters: plan, apply, upgrade, disconnect",
        "",
        "%.1f s, %.1f s, %.1f s, %.1f s",
        plan,
        apply,
        upgrade,
        disconnect(members));
  }

  /** The checks are those that the interval starts, averaged over two rounds. */
  private double cpuOfOneRoundOfChecks(List<Member> members) {
    change(members, "{interval: 10s}", "Reconciled");
    double first = reconcileTimer("CoralCluster", "count");
    var before = Usage.of(sandbox.operator().handle());
    double rounds =
        awaitValue(
            "two rounds of checks",
            () -> {
              LockSupport.parkNanos(2_000_000_000);
              return Optional.of((reconcileTimer("CoralCluster", "count") - first) / members.size())
                  .filter(done -> done >= 2);
            });
    double cpu = Usage.of(sandbox.operator().handle()).since(before).total();
    change(members, "{interval: 10m}", "Reconciled");
    return cpu / rounds;
  }

  @Test
  void aHundredFromNothing() {
    fromNothing(100, "");
  }

  @Test
  void aThousandFromNothingAndThenARestart() {
    var members = fromNothing(LARGE, "140 s; 170 CPU s and 380 MiB with helm; linear");
    var newcomer = eks(1);
    var scopes = members.stream().map(FleetBench::scopeOf).collect(Collectors.toSet());
    var versions = versions();
    var mark = traffic.mark();

    operator().restart();
    var started = System.nanoTime();
    double ready = onboard(newcomer);
    var unchecked = new HashSet<>(scopes);
    await(
        "a check of every cluster",
        Duration.ofMinutes(10),
        () -> {
          LockSupport.parkNanos(1_000_000_000);
          traffic
              .since(mark, FleetBench::marksCheck)
              .forEach(exchange -> unchecked.remove(exchange.call().scope()));
          return unchecked.isEmpty();
        });

    var own = newcomer.getFirst();
    long writes =
        traffic.writes(mark).stream()
            .filter(
                call ->
                    scopes.contains(call.scope())
                        || (CLOUD.test(call) && !own.id().contains(call.scope())))
            .count();
    versions.removeAll(versions());
    report(
        "Restart with %,d settled".formatted(LARGE),
        "no write; a new cluster Ready in 5 s",
        "%d writes; Ready in %.1f s; all checked in %.0f s; %.0f MiB",
        writes + versions.size(),
        ready,
        (System.nanoTime() - started) / 1e9,
        Usage.mebibytes(sandbox.operator().handle(), "VmHWM"));
  }

  private Set<String> versions() {
    return new HashSet<>(
        management()
            .kubectl(
                "get",
                "coralclusters",
                "--namespace=" + namespace,
                "--output=jsonpath={range .items[*]}{.metadata.resourceVersion}{'\\n'}{end}")
            .lines()
            .toList());
  }

  private List<Member> fromNothing(int size, String target) {
    var members = eks(size);
    operator().restart();
    var process = sandbox.operator().handle();
    var helmPeak = new DoubleAccumulator(Math::max, 0);
    var before = Usage.of(process);
    double took;
    try (var sampler = Executors.newSingleThreadScheduledExecutor()) {
      var _ =
          sampler.scheduleWithFixedDelay(
              () ->
                  helmPeak.accumulate(
                      process
                          .children()
                          // Until it has become helm, a child shows the memory of the operator.
                          .filter(child -> child.info().command().orElse("").endsWith("/helm"))
                          .mapToDouble(helm -> Usage.mebibytes(helm, "RssAnon"))
                          .sum()),
              0,
              250,
              TimeUnit.MILLISECONDS);
      took = onboard(members);
    }
    var cpu = Usage.of(process).since(before);
    report(
        "%,d clusters from nothing to Ready".formatted(size),
        target,
        "%.0f s; operator %.0f MiB and %.0f CPU s; helm %.0f MiB and %.0f CPU s",
        took,
        Usage.mebibytes(process, "VmHWM"),
        cpu.own(),
        helmPeak.get(),
        cpu.children());
    return members;
  }

  @Test
  void twentyBesideTwoHundredDead() {
    warmUp();
    double alone = onboard(eks(20));
    var healthy = eks(20);
    var dead = eks(200);
    var silent = dead.stream().map(FleetBench::scopeOf).collect(Collectors.toSet());
    traffic.on(call -> silent.contains(call.scope())).hang();

    declare(dead, "Apply");
    double beside = onboard(healthy);
    awaitAll(dead, "ClusterUnreachable");

    report(
        "20 healthy clusters beside 200 that never answer",
        "2x slower than alone",
        "%.1f s; alone %.1f s; %.1fx",
        beside,
        alone,
        beside / alone);
  }
}
