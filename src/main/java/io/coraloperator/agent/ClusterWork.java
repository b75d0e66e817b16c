package io.coraloperator.agent;

import io.coraloperator.agent.identity.AgentIdentity;
import io.coraloperator.api.AgentSpec;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClusterId;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.ClusterStatus;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.cluster.Clusters;
import io.coraloperator.cluster.Fleet;
import io.coraloperator.cluster.Job;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Step;
import io.coraloperator.engine.Steps;
import io.coraloperator.engine.Summary;
import io.coraloperator.engine.Work;
import io.coraloperator.helm.Revision;
import io.coraloperator.oci.OkeCluster;
import io.coraloperator.target.CloudCluster;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pass over a CoralCluster. */
final class ClusterWork implements Work {
  private static final String CLUSTER_REACHABLE = "ClusterReachable";

  private final CoralCluster resource;
  private final Installation agent;
  private final Optional<AgentIdentity> identity;
  private final Optional<Connect> connect;
  private final Once<Disconnect> disconnect;
  private final Claim claim;
  private final Bursts bursts;
  private final Supplier<List<ClusterPart>> parts;

  ClusterWork(
      Installation agent, Fleet fleet, Clusters clusters, ControlPlane controlPlane, Pass pass) {
    this.agent = agent;
    this.resource = agent.cluster.resource();
    this.parts = () -> fleet.partsOf(resource, pass);
    Optional<AgentSpec> spec = Optional.ofNullable(resource.getSpec().agent());
    this.identity =
        AgentIdentity.of(
            new AgentIdentity.Context(
                agent.cluster,
                spec.map(AgentSpec::lowerMinimums),
                agent.live,
                agent::adopted,
                new Once<>(new IdentityMarks(agent)::recall)));
    this.connect = spec.map(declared -> new Connect(declared, agent, identity, controlPlane, pass));
    this.disconnect =
        new Once<>(() -> new Disconnect(agent, identity, controlPlane, pass.redactor()));
    this.claim =
        clusters.claim(
            agent.cluster,
            Job.of(this::requireRights, cluster -> AgentIdentity.clusterOf(cluster).isPresent()),
            pass);
    this.bursts = clusters.bursts(resource, pass);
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
  public Claim claim() {
    return claim;
  }

  @Override
  public ClusterStatus status(
      Summary summary, ClaimRecord claimRecord, @Nullable RemovalRecord removal) {
    ClusterStatus last = resource.lastStatus();
    boolean connected = connect.isPresent() || resource.hasFinalizer(CoralCluster.FINALIZER);
    // What a pass did not get to see stays as it was, until the agent is no longer this resource's.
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
        resource.getSpec().clusterId().map(ClusterId::service).orElse("None"),
        agent.cluster.reachedEndpoint().orElse(last.endpoint()),
        described.map(CloudCluster::kubernetesVersion).orElse(last.kubernetesVersion()),
        described
            .filter(OkeCluster.class::isInstance)
            .map(cloud -> ((OkeCluster) cloud).compartment())
            .orElse(last.compartmentId()),
        outputs.map(AgentIdentity.Outputs::clientId).orElse(kept.clientId()),
        outputs.map(AgentIdentity.Outputs::roleDefinitionId).orElse(kept.roleDefinitionId()),
        outputs.map(AgentIdentity.Outputs::roleArn).orElse(kept.roleArn()),
        outputs
            .filter(_ -> !agent.cluster.planning())
            .map(AgentIdentity.Outputs::adopted)
            .orElse(kept.adopted()),
        agent
            .release
            .known()
            .filter(Revision::deployed)
            .map(Revision::chartVersion)
            .orElse(kept.agentVersion()),
        agent.release.record().filter(_ -> connected).orElse(null),
        connect.flatMap(connection -> connection.enrolment.spentToken()).orElse(last.spentToken()),
        disconnect
            .known()
            .filter(_ -> !agent.cluster.planning())
            .map(Disconnect::record)
            .orElse(null));
  }
}
