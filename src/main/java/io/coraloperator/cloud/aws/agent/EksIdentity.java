package io.coraloperator.cloud.aws.agent;

import io.coraloperator.api.cluster.AdoptedSettings;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.iam.AccountRoles;
import io.coraloperator.cloud.aws.iam.EksInjection;
import io.coraloperator.cloud.aws.iam.IamRole;
import io.coraloperator.cloud.aws.iam.RoleRequest;
import io.coraloperator.cloud.aws.iam.Workload;
import io.coraloperator.cloud.aws.iam.WorkloadRole;
import io.coraloperator.cloud.aws.pool.ScalingGroup;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The agent's identity on EKS: an IAM role with Zoorik's policy, by Pod Identity or IRSA. */
public final class EksIdentity implements AgentIdentity {
  private static final int LONGEST_ROLE_NAME = 64;

  /** How long IAM may go on honouring a policy that has changed. */
  private static final Duration IAM_LAG = Duration.ofSeconds(10);

  /** The role's reminder that minimums are still to be put back. It holds a time. */
  private static final String LOWERING_ENDED = "lowering-ended";

  private final Situation situation;
  private final Supplier<EksCluster> cluster;
  private final EksPolicy policy;
  private final WorkloadRole agent;
  private final Lazy<Optional<AdoptedSettings>> inherited = new Lazy<>(this::findInherited);
  private final Lazy<Boolean> lowering = new Lazy<>(this::chooseLowering);

  public EksIdentity(Situation situation, ClusterId.Eks id) {
    this.situation = situation;
    cluster = situation.cluster().inCloud(EksCluster.class);
    policy = new EksPolicy(id);
    CoralCluster resource = situation.cluster().resource();
    Optional<EksOptions> options = Optional.ofNullable(resource.getSpec().eks());

    Optional<Boolean> volumes = options.map(EksOptions::describeVolumes);
    agent =
        new WorkloadRole(
            cluster,
            new RoleRequest(
                new AccountRoles(
                    situation.live(),
                    new Workload(VendorNames.AGENT, VendorNames.AGENT),
                    situation.cluster()::seemsGone),
                "",
                Stream.of(id.name(), id.name() + "-" + id.region())
                    .map(name -> VendorNames.identity(name, LONGEST_ROLE_NAME))
                    .toList(),
                options.map(EksOptions::roleName),
                options.map(EksOptions::identity),
                () ->
                    inherited
                        .get()
                        .map(AdoptedSettings::identity)
                        .orElse(EksOptions.Identity.POD_IDENTITY),
                Optional.ofNullable(resource.lastStatus().roleArn()),
                List.of(
                    new RoleRequest.InlinePolicy(
                        policy.name(),
                        role ->
                            policy
                                .document(role.arn(), lowering.get())
                                .plus(EksPolicy.newerRights(role.policy(policy.name()), volumes)),
                        grant ->
                            (loweringRuledOut() && EksPolicy.servesLowering(grant))
                                || (volumes.equals(Optional.of(false))
                                    && EksPolicy.describesVolumes(grant))))));
  }

  @Override
  public List<Step> grant() {
    Step role = agent.trust();
    Step reminder = new Step("the reminder to put minimums back", this::remind).needs(role);
    List<Step> rights = agent.rights(reminder);
    return Stream.of(List.of(role, reminder), rights, agent.binding(rights))
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Binding binding() {
    Restart.Injection pods = EksInjection.of(agent);
    String annotation =
        agent.identity() == EksOptions.Identity.IRSA ? EksInjection.ROLE_ANNOTATION : null;
    return new Binding(annotation, pods.variable(), pods.value(), pods.effectiveAt(), pods.rule());
  }

  @Override
  public List<Step> retire() {
    return agent.retire();
  }

  @Override
  public Step own() {
    return agent.own();
  }

  @Override
  public List<Step> endLowering() {
    // The time is taken before the groups are read,
    // so the last look follows the agent's last write.
    var early =
        new Lazy<>(() -> agent.role().reminder(LOWERING_ENDED).filter(this::isRecent).isPresent());
    Step clock = Step.check("the end of lowering", early::get);
    List<Step> minimums =
        new EksMinimums(() -> mustRestore() ? ScalingGroup.allOf(cluster.get()) : List.of())
            .steps();
    Step done =
        new Step(
                "the end of the reminder to put minimums back",
                () ->
                    early.get() && mustRestore()
                        ? Finding.waiting(
                                "Waiting for IAM to take the lowering rights away, to check the minimums once more.")
                            .after(IAM_LAG)
                        : Finding.needed(agent.role().forget(LOWERING_ENDED)))
            .needs(minimums);
    return Stream.of(List.of(clock), minimums, List.of(done)).flatMap(List::stream).toList();
  }

  @Override
  public List<Step> restoreMinimums() {
    return new EksMinimums(() -> ScalingGroup.allOf(cluster.get())).steps();
  }

  @Override
  public List<Step> revoke() {
    return agent.remove();
  }

  @Override
  public Duration revocationDelay() {
    return IAM_LAG;
  }

  @Override
  public Outputs outputs() {
    // Lowering is known only after the role and its identity are, so this reads nothing.
    Optional<AdoptedSettings> settings =
        lowering
            .known()
            .filter(
                _ -> inherited.get().isPresent() || agent.role().ownership() == Ownership.ADOPTED)
            .map(lowers -> new AdoptedSettings(lowers, agent.identity()));
    return new Outputs(null, null, agent.knownArn().orElse(null), settings.orElse(null));
  }

  /** Unasked, lowering is on only for a role of the operator's that replaces no adopted one. */
  private boolean chooseLowering() {
    Optional<AdoptedSettings> adopted = inherited.get();
    IamRole role = agent.role();
    // Under an agent that was there before, even a role of the operator's keeps what it has.
    boolean made = role.ownership() == Ownership.MADE && !situation.adoptedAgent().getAsBoolean();
    return situation
        .lowerMinimums()
        .orElseGet(
            () ->
                (made || role.policy(policy.name()).isEmpty())
                    ? adopted.map(AdoptedSettings::lowerMinimums).orElse(made)
                    : lowers(role));
  }

  /** What an adopted role had: as remembered, or else as it stands while it is being replaced. */
  private Optional<AdoptedSettings> findInherited() {
    return Optional.ofNullable(situation.remembered().get().adopted())
        .or(
            () ->
                agent.formerRoles().stream()
                    .filter(former -> former.ownership() == Ownership.ADOPTED)
                    .findFirst()
                    .map(former -> new AdoptedSettings(lowers(former), null)));
  }

  private boolean loweringRuledOut() {
    return situation.lowerMinimums().equals(Optional.of(false));
  }

  /** Written before the rights go, because afterwards nothing shows that the role had them. */
  private Finding remind() {
    return endsLowering()
        ? Finding.needed(
            agent.role().remind(LOWERING_ENDED, () -> situation.cluster().now().toString()))
        : Finding.FINE;
  }

  private boolean endsLowering() {
    return loweringRuledOut()
        && agent.role().ownership() != Ownership.FOREIGN
        && Stream.concat(Stream.of(agent.role()), agent.formerRoles().stream())
            .anyMatch(this::lowers);
  }

  private boolean mustRestore() {
    return endsLowering() || (!lowering.get() && agent.role().reminder(LOWERING_ENDED).isPresent());
  }

  private boolean lowers(IamRole role) {
    return role.policy(policy.name()).grants().stream().anyMatch(EksPolicy::lowers);
  }

  private boolean isRecent(String time) {
    try {
      return Duration.between(Instant.parse(time), situation.cluster().now())
              .abs()
              .compareTo(IAM_LAG)
          < 0;
    } catch (DateTimeParseException editedByHand) {
      return false;
    }
  }
}
