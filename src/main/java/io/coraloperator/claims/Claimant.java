package io.coraloperator.claims;

import io.coraloperator.api.ClaimRecord.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * A resource, as far as it matters to who manages a thing.
 *
 * @param endpoint the API server that it last reached
 * @param variant equal for resources that can carry on each other's work, such as one Helm release
 * @param since when it took the claim, or began to wait for it
 */
public record Claimant(
    String namespace,
    String name,
    Instant created,
    ClusterKey cluster,
    Optional<String> endpoint,
    String variant,
    State state,
    Instant since,
    Optional<Instant> refusedSince,
    Set<Trait> traits) {

  private static final Duration LONGEST_REFUSAL = Duration.ofHours(1);

  /** What else is true of a claimant. */
  public enum Trait {
    /** It has the finalizer. Anyone can write one, so this only breaks ties. */
    FINALIZER,
    /** It is being deleted, or no longer declares the thing. */
    LEAVING,
    /** It is suspended, or in Plan mode. */
    FROZEN,
    /** It keeps things in the cluster's cloud. */
    USES_CLOUD,
    /** It is new or has lost its status, and its first reconcile is still to come. */
    UNSEEN,
    /** It has the finalizer and may have lost its status, and nothing has refused it so far. */
    UNPROVEN,
    /** It stands by, but has not answered an offer for minutes. No operator may be running it. */
    SILENT
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public String qualifiedName() {
    return namespace + "/" + name;
  }

  public Claimant in(State next, Instant from) {
    return new Claimant(
        namespace, name, created, cluster, endpoint, variant, next, from, refusedSince, traits);
  }

  /** Whether it has been refused for so long that another may take its claim. */
  public boolean lapsed(Instant now) {
    return refusedSince.filter(start -> !now.isBefore(start.plus(LONGEST_REFUSAL))).isPresent();
  }

  /** Whether this one's readers may learn the other's name. A UID alone could be a false one. */
  public boolean mayName(Claimant other) {
    return neighbours(other) || cluster.bothHaveIds(other.cluster) || sameEndpoint(other);
  }

  /** Whether it could not look after what {@code holder} keeps in the cloud. */
  public boolean lacksCloudOf(Claimant holder) {
    return holder.is(Trait.USES_CLOUD) && cluster.id().isEmpty();
  }

  public boolean neighbours(Claimant other) {
    return namespace.equals(other.namespace);
  }

  boolean holds() {
    return state.holds();
  }

  /** Whether it has shown that it can do the job, and would start now. */
  boolean able() {
    return state != State.NONE && !is(Trait.LEAVING) && !is(Trait.FROZEN);
  }

  /** Any server can claim any UID, so one with no id never succeeds another namespace's. */
  public boolean canSucceed(Claimant holder) {
    return (neighbours(holder) || cluster.id().isPresent())
        && !lacksCloudOf(holder)
        && variant.equals(holder.variant);
  }

  /** A holder from release 0.1.0 is known only by its address, until it reaches its cluster. */
  boolean sharesClusterWith(Claimant other) {
    boolean byAddress =
        (holds() && cluster.uid().isEmpty()) || (other.holds() && other.cluster.uid().isEmpty());
    return cluster.matches(other.cluster)
        || (byAddress && cluster.mayMatch(other.cluster) && sameEndpoint(other));
  }

  private boolean sameEndpoint(Claimant other) {
    return endpoint.isPresent() && endpoint.equals(other.endpoint);
  }
}
