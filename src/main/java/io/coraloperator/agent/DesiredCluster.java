package io.coraloperator.agent;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.fleet.ClaimRules;
import io.coraloperator.fleet.Clusters;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.helm.Revision;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a CoralCluster should have, as steps for one reconcile, and the status that they come to.
 */
final class DesiredCluster implements DesiredState {
  private static final String CLUSTER_REACHABLE = "ClusterReachable";

  private final CoralCluster resource;
  private final InstalledAgent agent;
  private final Optional<AgentIdentity> identity;
  private final Optional<Connect> connect;
  private final Lazy<Disconnect> disconnect;
  private final Claim claim;
  private final Bursts bursts;
  private final Supplier<List<ClusterPart>> parts;

  DesiredCluster(
      InstalledAgent agent,
      Fleet fleet,
      Clusters clusters,
      Clouds clouds,
      ControlPlane controlPlane,
      ReconcileContext context) {
    this.agent = agent;
    this.resource = agent.cluster.resource();
    this.parts = () -> fleet.partsOf(resource, context);
    Optional<AgentSpec> spec = Optional.ofNullable(resource.getSpec().agent());
    this.identity =
        AgentIdentity.of(
            new AgentIdentity.Situation(
                agent.cluster,
                spec.map(AgentSpec::lowerMinimums),
                agent.live,
                agent::adopted,
                new Lazy<>(new IdentityMarks(agent)::recall)));
    this.connect =
        spec.map(declared -> new Connect(declared, agent, identity, controlPlane, context));
    this.disconnect =
        new Lazy<>(() -> new Disconnect(agent, identity, controlPlane, context.redactor()));
    this.claim =
        clusters.claim(
            agent.cluster,
            ClaimRules.of(
                this::requireRights,
                cluster -> clouds.of(cluster).flatMap(Cloud::agentIdentities).isPresent()),
            context);
    this.bursts = clusters.bursts(resource, context);
  }

  private void requireRights() {
    // A read goes first, because the API server's refusal of it names the principal.
    agent.release.current();
    agent.cluster.target().get().requireRight("patch", Deployment.class, AgentObjects.NAME);
  }

  @Override
  public List<Step> ensure() {
    var steps = new Steps();
    Step cloud = steps.add(CLUSTER_REACHABLE, agent.cluster.cloudStep());
    Step reached = steps.add(CLUSTER_REACHABLE, agent.cluster.targetStep().needs(cloud));
    connect.ifPresent(
        connection ->
            connection.ensure(steps, steps.add(Connect.INSTALLED, claim.step().needs(reached))));
    return steps.list();
  }

  @Override
  public List<Step> remove() {
    return disconnect.get().steps();
  }

  @Override
  public String atStake() {
    return "Coral's agent and its cloud access; connecting again takes a new token";
  }

  @Override
  public String clusterName() {
    return resource
        .getSpec()
        .clusterId()
        .map(ClusterId::toString)
        .or(() -> Optional.ofNullable(resource.lastStatus().endpoint()))
        .orElse("its cluster");
  }

  @Override
  public Duration removalDelay() {
    return Duration.ofSeconds(30);
  }

  @Override
  public boolean mayRemoveNothing() {
    return false;
  }

  @Override
  public boolean clusterIsGone() {
    return agent.cluster.seemsGone();
  }

  @Override
  public Bursts bursts() {
    return bursts;
  }

  @Override
  public List<ClusterPart> dependents() {
    return parts.get();
  }

  @Override
  public boolean isInstalled() {
    return agent.release.current().isPresent();
  }

  @Override
  public Optional<GatedValues> values() {
    return connect.map(Connect::sources);
  }

  @Override
  public Claim claim() {
    return claim;
  }

  @Override
  public ClusterStatus status(
      CommonStatus summary,
      ClaimRecord claimRecord,
      @Nullable RemovalRecord removal,
      @Nullable RolloutRecord rollout) {
    ClusterStatus last = resource.lastStatus();
    boolean connected = connect.isPresent() || resource.hasFinalizer(CoralCluster.FINALIZER);
    // What a reconcile did not see stays as it was, while the agent is this resource's.
    ClusterStatus kept = connected ? last : ClusterStatus.NONE;
    Optional<AgentIdentity.Outputs> outputs =
        identity.filter(_ -> connected).map(AgentIdentity::outputs);
    Optional<CloudCluster> described = agent.cluster.described().known();
    return new ClusterStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.plan(),
        summary.lastHandledReconcileAt(),
        claimRecord,
        removal,
        rollout,
        resource.getSpec().clusterId().map(ClusterId::service).orElse("None"),
        agent.cluster.reachedEndpoint().orElse(last.endpoint()),
        described.map(CloudCluster::kubernetesVersion).orElse(last.kubernetesVersion()),
        described.flatMap(CloudCluster::compartmentId).orElse(last.compartmentId()),
        outputs.map(AgentIdentity.Outputs::clientId).orElse(kept.clientId()),
        outputs.map(AgentIdentity.Outputs::roleDefinitionId).orElse(kept.roleDefinitionId()),
        outputs.map(AgentIdentity.Outputs::roleArn).orElse(kept.roleArn()),
        outputs.map(AgentIdentity.Outputs::adopted).orElse(kept.adopted()),
        agent
            .release
            .known()
            .filter(Revision::deployed)
            .map(Revision::chartVersion)
            .orElse(kept.agentVersion()),
        agent.release.record().filter(_ -> connected).orElse(null),
        connect.flatMap(connection -> connection.enrolment.spentToken()).orElse(last.spentToken()),
        disconnect.known().map(Disconnect::record).orElse(null));
  }
}
