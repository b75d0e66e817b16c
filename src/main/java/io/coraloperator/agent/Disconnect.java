package io.coraloperator.agent;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.agent.handback.HandBack;
import io.coraloperator.api.cluster.DisconnectRecord;
import io.coraloperator.cloud.ClusterAbsence;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Takes Coral off a cluster, in the vendor's order. Every step finds its own place again. */
final class Disconnect {

  private final InstalledAgent agent;
  private final Optional<AgentIdentity> identity;
  private final AgentStop stop;

  private final Instant startedAt;
  private Optional<Instant> revokedAt;
  private final ClusterAbsence absence;

  Disconnect(
      InstalledAgent agent,
      Optional<AgentIdentity> identity,
      ControlPlane controlPlane,
      Redactor redactor) {
    this.agent = agent;
    this.identity = identity;
    Optional<DisconnectRecord> last =
        Optional.ofNullable(agent.cluster.resource().lastStatus().disconnect());
    this.startedAt =
        last.map(DisconnectRecord::startedAt)
            .map(Instant::parse)
            .orElseGet(() -> Step.nextSecond(agent.cluster.now()));
    this.revokedAt = last.map(DisconnectRecord::accessRevokedAt).map(Instant::parse);
    this.absence =
        new ClusterAbsence(agent.cluster, last.map(DisconnectRecord::notFoundSince).orElse(null));
    this.stop = new AgentStop(agent, controlPlane, redactor, startedAt);
  }

  DisconnectRecord record() {
    return new DisconnectRecord(
        startedAt.toString(), revokedAt.map(Instant::toString).orElse(null), absence.since());
  }

  List<Step> steps() {
    return List.of(Step.branch("the disconnect", this::choose));
  }

  private void choose(Steps steps) {
    if (absence.suspected()) {
      cloud(steps, AgentIdentity::revoke, List.of());
      cloud(steps, AgentIdentity::restoreMinimums, List.of());
      steps.add(absence.confirmation());
      return;
    }
    var anothers = new Lazy<>(this::agentIsAnothers);
    Read<Boolean> read = Read.of(anothers);
    if (read instanceof Read.Found(Boolean stays) && stays) {
      steps.add(
          new Step(
              "the agent",
              () -> Finding.fine("The agent was never taken over, and keeps running.")));
      revokeThenRestore(steps);
    } else {
      // A failed read holds up all the work in the cluster, but not the revocation.
      Step known = steps.add(Step.check("stopping the agent", anothers::get));
      inOrder(steps, known, read instanceof Read.Found && stop.canBeConfirmed());
    }
  }

  private void inOrder(Steps steps, Step known, boolean awaitsStop) {
    Step ours = steps.add(agent.release.takeOver().needs(known));
    Step scaledDown = steps.add(stop.scaleDown().needs(ours));
    Step stopped = steps.add(stop.stopped().needs(scaledDown));
    Step told = steps.add(stop.notifyControlPlane().needs(stopped));
    List<Step> cloudDone =
        awaitsStop ? restoreThenRevoke(steps, stopped) : revokeThenRestore(steps);
    List<Step> handedBack =
        steps.addAll(
            HandBack.steps(
                agent.cluster.target(),
                agent.cluster::now,
                agent.cluster.resource().request().reconcileAt().orElse("")),
            stopped);
    Step uninstalled =
        steps.add(agent.release.removal().needs(told).needs(cloudDone).needs(handedBack));
    steps.add(new Step("the namespace zoorik-agent", this::namespaceGone).needs(uninstalled));
  }

  private List<Step> restoreThenRevoke(Steps steps, Step stopped) {
    List<Step> restored = cloud(steps, AgentIdentity::restoreMinimums, List.of(stopped));
    return cloud(
        steps,
        AgentIdentity::revoke,
        Stream.concat(Stream.of(stopped), restored.stream()).toList());
  }

  /** An agent that still runs could lower a minimum again, until the revocation reaches it. */
  @CanIgnoreReturnValue
  private List<Step> revokeThenRestore(Steps steps) {
    List<Step> revoked = cloud(steps, AgentIdentity::revoke, List.of());
    List<Step> restored = cloud(steps, AgentIdentity::restoreMinimums, List.of());
    identity.ifPresent(
        cloudIdentity ->
            steps.add(
                Step.waitUntil(
                        "checking the minimums once the revocation is in effect",
                        agent.cluster::now,
                        () -> {
                          revokedAt =
                              revokedAt.or(() -> Optional.of(Step.nextSecond(agent.cluster.now())));
                          return revokedAt.orElseThrow().plus(cloudIdentity.revocationDelay());
                        },
                        "Cloud access is revoked. The minimums are checked again once that has taken effect.")
                    .needs(revoked)));
    return Stream.concat(revoked.stream(), restored.stream()).toList();
  }

  /** An agent that the operator neither installed nor took over is left as it is. */
  private boolean agentIsAnothers() {
    return agent.otherManager(AgentObjects.CHART).isPresent()
        || agent.isHalfTakenOver()
        || (agent.release.current().isPresent() && !agent.release.managed());
  }

  /** A chart may ask Helm to keep it. */
  private Finding namespaceGone() {
    return Finding.needed(
        agent
            .live
            .get(AgentObjects.NAMESPACE)
            .filter(
                namespace ->
                    ReleaseName.owning(namespace).equals(Optional.of(agent.release.name()))
                        && !namespace.path("metadata").has("deletionTimestamp"))
            .map(
                _ ->
                    Change.delete(
                        "Namespace zoorik-agent", () -> agent.live.delete(AgentObjects.NAMESPACE)))
            .stream()
            .toList());
  }

  @CanIgnoreReturnValue
  private List<Step> cloud(
      Steps steps, Function<AgentIdentity, List<Step>> part, List<Step> needed) {
    return steps.addAll(identity.map(part).orElse(List.of()), needed);
  }
}
