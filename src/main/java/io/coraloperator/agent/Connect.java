package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.agent.handback.HandBack;
import io.coraloperator.api.cluster.AgentChart;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Origin;
import io.coraloperator.helm.Upgrade;
import io.coraloperator.helm.drift.LeftAlone;
import io.coraloperator.helm.drift.Repair;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.Rollout;
import io.coraloperator.plan.Change;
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
import java.util.Set;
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
  private final Platform platform;
  private final TakeOver takeOver;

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
    this.platform = new Platform(agent);
    this.values = new AgentValues(spec, agent, identity, enrolment::keepsWiring, platform, context);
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
    var origin = new AgentOrigin();
    this.upgrade = new Upgrade(agent.release, chart, values.all(), repair, origin);
    // The rehearsal comes before the identity is made, so its values have none.
    this.takeOver =
        new TakeOver(
            agent,
            () ->
                new Upgrade(
                        agent.release,
                        chart,
                        new AgentValues(
                                spec,
                                agent,
                                Optional.empty(),
                                enrolment::keepsWiring,
                                platform,
                                context)
                            .all(),
                        repair,
                        origin)
                    .rehearseInstall());
  }

  private final class AgentOrigin implements Origin {
    @Override
    public Map<Mark, String> marks() {
      return takeOver.isUnderWay() ? takeOver.marks() : platform.marks();
    }

    @Override
    public boolean takesOver() {
      return takeOver.isUnderWay();
    }

    @Override
    public Optional<ObjectNode> formerOf(ObjectNode rendered) {
      return takeOver.formerOf(rendered);
    }
  }

  ValueSources sources() {
    return values.all().sources();
  }

  void ensure(Steps steps, Step held) {
    var restart = new Restart(agent.release, AgentObjects.DEPLOYMENT);

    // Nothing is written until these hold.
    Step ours =
        steps.add(INSTALLED, Step.check("the existing agent", this::requireAdoptable).needs(held));
    Step fits =
        steps.add(
            INSTALLED, Step.check("a supported cluster", platform::requireSupported).needs(ours));
    Step token = steps.add(ENROLLED, enrolment.tokenStep().needs(fits));
    Step taken = steps.add(INSTALLED, agent.release.takeOver().needs(token));

    // A mistake in an edit holds up the upgrade, and no repair.
    Step declared = steps.add(INSTALLED, Step.check("the Helm values", values::check).needs(ours));
    Step chart = steps.add(INSTALLED, upgrade.chartStep().needs(taken, declared));
    Step rehearsed =
        steps.add(
            INSTALLED,
            Step.check(
                    "the rehearsal of the take-over",
                    () ->
                        takeOver.check(
                            spec.controlPlaneUrl(), values::declares, enrolment::keepsWiring))
                .needs(chart));
    steps.add(INSTALLED, Step.check("the release's objects", repair::readAhead).needs(token));

    List<Step> granted = steps.addAll(inCloud(AgentIdentity::grant), rehearsed);
    granted.forEach(step -> step.reports(IDENTITY_READY));
    steps.addAll(inCloud(AgentIdentity::endLowering), granted);

    // The disconnect has given up the credential, and closed nodes must not wait for a new token.
    Step opened =
        steps.add(
            INSTALLED, new Step("the cordons of a disconnect", this::callOffDrain).needs(ours));
    Step running =
        steps.add(INSTALLED, new Step("a running agent", this::running).needs(taken, opened));
    Step handed =
        steps.add(
            INSTALLED,
            new Step("the take-over", takeOver::handOver).needs(rehearsed, running).needs(granted));
    Step release = steps.add(INSTALLED, upgrade.step().needs(handed));
    steps.add(INSTALLED, repair.step().needs(taken));
    Step delivered =
        steps.add(ENROLLED, enrolment.deliveryStep(values::usesTokenCopy).needs(release));
    steps.add(ENROLLED, enrolment.copy.restartStep(restart).needs(delivered));
    List<Step> bound =
        steps.addAll(inCloud(cloud -> List.of(identityInPod(cloud, restart))), release);
    Step rolledOut =
        steps.add(
            INSTALLED,
            new Rollout(agent.release, Set.of(AgentObjects.WEBHOOK)).step().needs(running));
    steps.add(
        INSTALLED,
        new Step("what the former installer left", takeOver::prune).needs(release, rolledOut));
    steps.add(INSTALLED, new Step("the webhook's answer", this::probe).needs(rolledOut));
    steps.add(ENROLLED, enrolment.enrolledStep().needs(token));

    // Whatever the steps above came to, what they have learned is kept.
    Step marked =
        steps.add(INSTALLED, new Step("the marks on the Helm release", this::marks).needs(ours));
    List<Step> settled =
        Stream.concat(Stream.of(release, rolledOut, marked), bound.stream()).toList();
    List<Step> retired = steps.addAll(inCloud(AgentIdentity::retire), settled);
    if (Boolean.TRUE.equals(spec.ownIdentity())) {
      // Last, so that what the identity had when it was adopted is on record.
      steps.addAll(
          inCloud(cloud -> List.of(cloud.own().reports(IDENTITY_READY).needs(retired))), settled);
    }
  }

  private Finding probe() {
    return agent.release.managed() ? new WebhookProbe(agent.live).observe() : Finding.FINE;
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
        .filter(_ -> !Boolean.TRUE.equals(spec.adopt()) || agent.unreleased().isEmpty())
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
    return disconnectWasCalledOff()
        ? Finding.needed(AgentObjects.scale(agent.live, 0, 1).needingNoWave())
        : Finding.FINE;
  }

  private boolean disconnectWasCalledOff() {
    return agent
        .live
        .get(AgentObjects.DEPLOYMENT)
        .flatMap(found -> AgentObjects.annotation(found, AgentObjects.STOPPED))
        .isPresent();
  }

  private Finding callOffDrain() {
    if (!disconnectWasCalledOff()) {
      return Finding.FINE;
    }
    return Finding.needed(
        HandBack.callOffDrain(agent.live.api()).stream().map(Change::needingNoWave).toList());
  }
}
