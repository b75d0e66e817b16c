package io.coraloperator.agent.identity;

import io.coraloperator.api.AdoptedSettings;
import io.coraloperator.api.ClusterId;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.EksOptions;
import io.coraloperator.aws.AccountRoles;
import io.coraloperator.aws.EksCluster;
import io.coraloperator.aws.IamRole;
import io.coraloperator.aws.Ownership;
import io.coraloperator.aws.RoleRequest;
import io.coraloperator.aws.ScalingGroup;
import io.coraloperator.aws.Workload;
import io.coraloperator.aws.WorkloadRole;
import io.coraloperator.cluster.EksInjection;
import io.coraloperator.engine.Finding;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Step;
import io.coraloperator.helm.Restart;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The agent's identity on EKS: an IAM role with Zoorik's policy, by Pod Identity or IRSA. */
final class EksIdentity implements AgentIdentity {
  private static final int LONGEST_ROLE_NAME = 64;

  /** How long IAM may go on honouring a policy that has changed. */
  private static final Duration IAM_LAG = Duration.ofSeconds(10);

  /** The role's reminder that minimums are still to be put back. It holds a time. */
  private static final String LOWERING_ENDED = "lowering-ended";

  private final Context context;
  private final Supplier<EksCluster> cluster;
  private final EksPolicy policy;
  private final WorkloadRole agent;
  private final Once<Optional<AdoptedSettings>> inherited = new Once<>(this::findInherited);
  private final Once<Boolean> lowering = new Once<>(this::chooseLowering);

  EksIdentity(Context context, ClusterId.Eks id) {
    this.context = context;
    cluster = context.cluster().cloud(EksCluster.class);
    policy = new EksPolicy(id);
    CoralCluster resource = context.cluster().resource();
    Optional<EksOptions> options = Optional.ofNullable(resource.getSpec().eks());

    agent =
        new WorkloadRole(
            cluster,
            new RoleRequest(
                new AccountRoles(
                    context.live(), new Workload(AGENT, AGENT), context.cluster()::seemsGone),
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
                        role -> policy.document(role.arn(), lowering.get()),
                        grant -> loweringRuledOut() && EksPolicy.servesLowering(grant)))));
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
    String annotation = agent.identity() == EksOptions.Identity.IRSA ? Binding.AWS_ROLE : null;
    return new Binding(annotation, pods.variable(), pods.value(), pods.effectiveAt(), pods.rule());
  }

  @Override
  public List<Step> retire() {
    return agent.retire();
  }

  @Override
  public List<Step> endLowering() {
    // The time is taken before the groups are read, so the last look follows the agent's last
    // write.
    var early =
        new Once<>(
            () -> agent.role().reminder(LOWERING_ENDED).filter(EksIdentity::isRecent).isPresent());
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
    boolean made = role.ownership() == Ownership.MADE && !context.adoptedAgent().getAsBoolean();
    return context
        .lowerMinimums()
        .orElseGet(
            () ->
                (made || role.policy(policy.name()).isEmpty())
                    ? adopted.map(AdoptedSettings::lowerMinimums).orElse(made)
                    : lowers(role));
  }

  /** What an adopted role had: as remembered, or else as it stands while it is being replaced. */
  private Optional<AdoptedSettings> findInherited() {
    return Optional.ofNullable(context.remembered().get().adopted())
        .or(
            () ->
                agent.formerRoles().stream()
                    .filter(former -> former.ownership() == Ownership.ADOPTED)
                    .findFirst()
                    .map(former -> new AdoptedSettings(lowers(former), null)));
  }

  private boolean loweringRuledOut() {
    return context.lowerMinimums().equals(Optional.of(false));
  }

  /** Written before the rights go, because afterwards nothing shows that the role had them. */
  private Finding remind() {
    return endsLowering()
        ? Finding.needed(agent.role().remind(LOWERING_ENDED, () -> Instant.now().toString()))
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

  private static boolean isRecent(String time) {
    try {
      return Duration.between(Instant.parse(time), Instant.now()).abs().compareTo(IAM_LAG) < 0;
    } catch (DateTimeParseException editedByHand) {
      return false;
    }
  }
}
