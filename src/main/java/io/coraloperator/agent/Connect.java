package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentChart;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Upgrade;
import io.coraloperator.helm.drift.LeftAlone;
import io.coraloperator.helm.drift.Repair;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.Rollout;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.plan.StillWaiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What should exist for a cluster that is connected to Coral. */
final class Connect {
  private static final String IDENTITY_READY = "IdentityReady";
  static final String INSTALLED = "AgentInstalled";
  private static final String ENROLLED = "AgentEnrolled";

  final Enrolment enrolment;

  private final AgentSpec spec;
  private final InstalledAgent agent;
  private final Optional<AgentIdentity> identity;
  private final AgentValues values;
  private final Repair repair;
  private final Upgrade upgrade;

  Connect(
      AgentSpec spec,
      InstalledAgent agent,
      Optional<AgentIdentity> identity,
      ControlPlane controlPlane,
      RunContext context) {
    this.spec = spec;
    this.agent = agent;
    this.identity = identity;
    this.enrolment = new Enrolment(spec, agent, controlPlane, context);
    this.values = new AgentValues(spec, agent, identity, enrolment::keepsWiring, context);
    this.repair =
        new Repair(
            agent.release,
            new LeftAlone(agent.live, spec.ignoreDrift(), AgentObjects::keepRunTimeWrites));

    AgentChart source = spec.chart();
    Chart chart =
        Chart.of(
            source.repository(),
            source.name(),
            source.version(),
            source,
            agent.cluster.resource(),
            context,
            agent.cluster::registryLogin);
    this.upgrade = new Upgrade(agent.release, chart, values.all(), repair);
  }

  ValueSources sources() {
    return values.all().sources();
  }

  void ensure(Steps steps, Step held) {
    var restart = new Restart(agent.release, AgentObjects.DEPLOYMENT);

    // Nothing is written until these hold.
    Step ours =
        steps.add(INSTALLED, Step.check("the existing agent", this::requireAdoptable).needs(held));
    Step token = steps.add(ENROLLED, enrolment.tokenStep().needs(ours));
    Step taken = steps.add(INSTALLED, agent.release.takeOver().needs(token));

    // A mistake in an edit holds up the upgrade, and no repair.
    Step declared = steps.add(INSTALLED, Step.check("the Helm values", values::check).needs(ours));
    Step chart = steps.add(INSTALLED, upgrade.chartStep().needs(taken, declared));
    steps.add(INSTALLED, Step.check("the release's objects", repair::readAhead).needs(token));

    List<Step> granted = steps.addAll(inCloud(AgentIdentity::grant), chart);
    granted.forEach(step -> step.reports(IDENTITY_READY));
    steps.addAll(inCloud(AgentIdentity::endLowering), granted);

    Step running = steps.add(INSTALLED, new Step("a running agent", this::running).needs(taken));
    Step release = steps.add(INSTALLED, upgrade.step().needs(chart, running).needs(granted));
    steps.add(INSTALLED, repair.step().needs(taken));
    Step delivered =
        steps.add(ENROLLED, enrolment.deliveryStep(values::usesTokenCopy).needs(release));
    steps.add(ENROLLED, enrolment.copy.restartStep(restart).needs(delivered));
    List<Step> bound =
        steps.addAll(inCloud(cloud -> List.of(identityInPod(cloud, restart))), release);
    Step rolledOut = steps.add(INSTALLED, new Rollout(agent.release).step().needs(running));
    steps.add(ENROLLED, enrolment.enrolledStep().needs(token));

    // Whatever the steps above came to, what they have learned is kept.
    Step marked =
        steps.add(INSTALLED, new Step("the marks on the Helm release", this::marks).needs(ours));
    steps.addAll(
        inCloud(AgentIdentity::retire),
        Stream.concat(Stream.of(release, rolledOut, marked), bound.stream()).toList());
  }

  private Finding marks() {
    if (!agent.release.managed()) {
      return Finding.FINE;
    }
    Map<Mark, String> marks = enrolment.marks();
    identity.ifPresent(cloud -> marks.putAll(new IdentityMarks(agent).of(cloud.outputs())));
    return agent.release.marking(marks);
  }

  private List<Step> inCloud(Function<AgentIdentity, List<Step>> part) {
    return identity.map(part).orElse(List.of());
  }

  private static Step identityInPod(AgentIdentity cloud, Restart restart) {
    return new Step(
            "the agent's cloud identity in its pod",
            () -> restart.forIdentity(cloud.binding().injection()))
        .reports(INSTALLED);
  }

  private void requireAdoptable() {
    if (agent
        .live
        .get(AgentObjects.NAMESPACE)
        .filter(namespace -> namespace.path("metadata").has("deletionTimestamp"))
        .isPresent()) {
      throw new StillWaiting("Waiting for the namespace zoorik-agent to finish deleting.");
    }
    agent
        .otherManager(spec.chart().name())
        .ifPresent(
            advice -> {
              throw new Problem(Reason.MANAGED_ELSEWHERE, advice);
            });
    if (!agent.release.managed()) {
      values.check();
    }
    agent.release.requireDeclared(values::declares, "spec.agent.values");
  }

  private Finding running() {
    Optional<ObjectNode> deployment = agent.live.get(AgentObjects.DEPLOYMENT);
    if (deployment.filter(AgentObjects::scaledToZeroByHand).isPresent()) {
      throw new Problem(
          Reason.AGENT_SCALED_TO_ZERO,
          "Someone has scaled the agent to zero, so it is neither restarted nor upgraded. To resume, run kubectl -n zoorik-agent scale deployment/zoorik-agent --replicas=1 in the cluster.");
    }
    if (deployment
        .flatMap(found -> AgentObjects.annotation(found, AgentObjects.STOPPED))
        .isEmpty()) {
      return Finding.FINE;
    }
    // A disconnect was called off.
    return Finding.needed(AgentObjects.scale(agent.live, 0, 1).needingNoWave());
  }
}
