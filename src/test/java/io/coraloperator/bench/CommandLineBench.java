package io.coraloperator.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.cli.ByHand;
import io.coraloperator.cli.Pipeline;
import io.coraloperator.cli.Run;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.waves.Member;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** kubectl coral as a new process each time, from its start to its exit. */
class CommandLineBench extends LightFleetBenchmark {
  private static final int FLEET = Integer.getInteger("fleet", 100);

  @Test
  void planOfOneCluster() {
    var members = eksMembers(1, SandboxTest::leaseTarget);
    onboard(members);
    var ci = new Pipeline(sandbox, namespace);
    var interval = new AtomicInteger(100);
    // Each edit is new, so that no rendering of it is in the operator's memory.
    report(
        "Plan of one changed cluster, from a cold command",
        "2 s",
        "%.2f s",
        median(
            7,
            () ->
                timedPlan(
                    ci,
                    ci.file(
                        List.of(
                            manifestOf(
                                members.getFirst(),
                                "values: {scrapeIntervalSeconds: %d}"
                                    .formatted(interval.incrementAndGet())))))));
  }

  @Test
  void planOfAFleet() {
    var members = eksFleet(FLEET, light::add).members();
    onboard(members);
    var ci = new Pipeline(sandbox, namespace);
    var main = ci.file(members.stream().map(member -> manifestOf(member, "")).toList());
    var oneEdit =
        ci.file(
            members.stream()
                .map(
                    member ->
                        manifestOf(
                            member,
                            member.equals(members.getFirst())
                                ? "values: {scrapeIntervalSeconds: 45}"
                                : ""))
                .toList());
    var upgrade =
        ci.file(
            members.stream().map(member -> manifestOf(member, "chart: {version: 1.1.0}")).toList());
    var peer = new Peer(sandbox, eksFleet(FLEET, light::add));
    peer.apply();

    double theirs = median(3, () -> seconds(peer::plan));
    Map.of(
            "one of them changed",
            median(3, () -> timedPlan(ci, oneEdit, "--base=" + main)),
            "all upgraded",
            timedPlan(ci, upgrade, "--base=" + main))
        .forEach(
            (what, ours) ->
                report(
                    "Plan of %d clusters, %s".formatted(FLEET, what),
                    "half of terraform plan",
                    "%.1f s; peer %.1f s; %.2f of it",
                    ours,
                    theirs,
                    ours / theirs));
  }

  @Test
  void discoverOfAFleet() {
    var fleet = eksFleet(FLEET, light::add);
    onboard(fleet.members());
    report(
        "Discover of %d EKS clusters".formatted(FLEET),
        "15 s",
        "%.1f s",
        median(
            3,
            () ->
                timed(
                    0,
                    new ByHand(sandbox).variables(fleet.aws()),
                    "discover",
                    "aws",
                    "--out=" + sandbox.workspace().path("found-" + UUID.randomUUID()),
                    "--chart-repository=coral-agent=" + agentChart().repository().ociUrl())));
  }

  private String manifestOf(Member member, String agent) {
    return manifest(
        "CoralCluster",
        member.name(),
        "clusterResourceId: '%s', accountRef: {name: %s}, agent: %s"
            .formatted(member.id(), member.account(), agentSpec(member.name())),
        "agent: {%s}".formatted(agent));
  }

  private double timedPlan(Pipeline ci, String file, String... flags) {
    return timed(
        2,
        Map.of("KUBECONFIG", ci.kubeconfig().toString()),
        Stream.concat(Stream.of("plan", "-f", file, "--namespace=" + namespace), Stream.of(flags))
            .toArray(String[]::new));
  }

  private static double timed(int status, Map<String, String> variables, String... arguments) {
    return seconds(
        () -> {
          var run = Run.process(sandbox.workspace(), Run.packaged(), variables, arguments);
          assertThat(run.status()).as(run.out() + run.err()).isEqualTo(status);
          assertThat(run.out())
              .containsPattern("Plan: 0 to remove, [1-9]|Found %d clusters".formatted(FLEET));
        });
  }
}
