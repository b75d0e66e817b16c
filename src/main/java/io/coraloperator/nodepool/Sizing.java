package io.coraloperator.nodepool;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodePoolSpec.Bounds;
import io.coraloperator.api.nodepool.NodePoolStatus.Holder;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Who owns each of a pool's sizes, and so what they should be. It reads and writes nothing. */
final class Sizing {
  private final NodePoolSpec spec;
  private final Limits limits;
  private final Scale live;
  private final DeclaredSizes declared;
  private final boolean adopting;

  /** What was last applied. Adopting a pool is not an edit of its manifest. */
  private final DeclaredSizes last;

  private final boolean leastEdited;

  /** The minimum that Coral has set, while no edit overrides it. */
  private final Optional<Integer> lowered;

  private final boolean withCoral;

  /** What Coral's tag says that it last set. */
  private final Optional<Integer> tagged;

  private final boolean autoscalerRefused;

  Sizing(
      NodePoolSpec spec,
      Limits limits,
      Optional<MinimumTags> minimumTags,
      PoolState state,
      boolean clusterHasCoral) {
    this(spec, limits, minimumTags, state, clusterHasCoral, false);
  }

  Sizing(
      NodePoolSpec spec,
      Limits limits,
      Optional<MinimumTags> minimumTags,
      PoolState state,
      boolean clusterHasCoral,
      boolean autoscalerRefused) {
    this.autoscalerRefused = autoscalerRefused;
    this.spec = spec;
    this.limits = limits;
    live = state.scale();
    declared = DeclaredSizes.of(spec);
    Optional<DeclaredSizes> recorded = DeclaredSizes.recordedIn(state.tags());
    adopting = recorded.isEmpty();
    last = recorded.orElse(declared);
    tagged = minimumTags.flatMap(tags -> tags.loweredTo(state.tags()));
    // Tags that differ from the minimum are a step ahead of it, or left from before it was raised.
    Optional<Integer> original =
        minimumTags
            .flatMap(
                tags ->
                    live.bounds()
                        .flatMap(bounds -> tags.loweredFrom(state.tags(), bounds.minimum())))
            .filter(
                before ->
                    tagged.equals(live.bounds().map(Bounds::minimum))
                        || (before == last.least() && before == declared.least()));
    // With no sure record, Coral's own says whether it lowered the minimum that is declared now.
    leastEdited =
        (adopting || last.leastIsChanging())
            ? original.map(before -> before != declared.least()).orElse(!adopting)
            : last.least() != declared.least();
    lowered =
        original
            .flatMap(_ -> live.bounds())
            .map(Bounds::minimum)
            .filter(minimum -> !leastEdited && minimum < declared.least());
    withCoral = clusterHasCoral || original.isPresent();
  }

  /** The sizes of a new pool. */
  static Scale starting(NodePoolSpec spec, Limits limits) {
    int size = spec.startingSize();
    return new Scale(
        size,
        switch (limits) {
          case ALWAYS -> spec.bounds().or(() -> Optional.of(pinned(size, size)));
          case WHILE_AUTOSCALED -> spec.bounds();
          case NEVER -> Optional.empty();
        });
  }

  Scale wanted() {
    return spec.bounds().map(this::autoscaled).orElseGet(this::fixed);
  }

  /**
   * Whether Coral's two tags go with this write. Under a raised minimum they stay, since they may
   * be how the agent knows not to lower it again.
   */
  boolean endsLowering() {
    Integer minimum = wanted().minimum();
    return (leastEdited || !Objects.equals(minimum, live.minimum()))
        && tagged.filter(set -> minimum != null && minimum > set).isEmpty();
  }

  /** Who keeps the pool's sizes other than the manifest's. */
  Optional<Holder> holder() {
    boolean resized = wanted().size() == live.size() && live.size() != spec.startingSize();
    if (lowered.isPresent()) {
      return Optional.of(Holder.CORAL);
    }
    if (switchedOff() || (resized && !declared.autoscaled())) {
      return Optional.of(withCoral ? Holder.CORAL : Holder.OTHERS);
    }
    return resized ? Optional.of(Holder.AUTOSCALER) : Optional.empty();
  }

  /** The same in words, for a pool that is as wanted. An autoscaler at work is no news. */
  String note() {
    String who = withCoral ? "Coral" : "ignoreSizeDrift";
    Stream<String> minimum =
        lowered.stream()
            .map(
                set ->
                    "Coral has lowered the minimum from %d to %d."
                        .formatted(declared.least(), set));
    String size =
        switchedOff() && autoscalerRefused
            ? "The autoscaler stays off, since the cloud allows none beside its own provisioning of nodes."
            : switchedOff()
                ? "The autoscaler was switched off, and stays off because of %s. To switch it on, remove spec.autoscaling and then add it again."
                    .formatted(who)
                : !declared.autoscaled() && live.size() != declared.least()
                    ? "The size is %d, not %d, and because of %s it is written only when spec.size changes."
                        .formatted(live.size(), declared.least(), who)
                    : null;
    Stream<String> excess =
        live.bounds().stream()
            .filter(bounds -> live.size() > bounds.maximum())
            .map(
                bounds ->
                    "The size is %d, above the maximum of %d, until the autoscaler finds nodes that are not needed."
                        .formatted(live.size(), bounds.maximum()));
    return Stream.of(minimum, Stream.ofNullable(size), excess)
        .flatMap(notes -> notes)
        .collect(joining(" "));
  }

  private Scale autoscaled(Bounds bounds) {
    if (switchedOff()) {
      // Nothing enforces the bounds, so only one that was just edited moves the size.
      Bounds edited =
          new Bounds(
              leastEdited ? bounds.minimum() : 0,
              last.most().equals(declared.most()) ? Integer.MAX_VALUE : bounds.maximum());
      return new Scale(edited.clamp(live.size()), Optional.empty());
    }
    Bounds inForce = new Bounds(lowered.orElse(bounds.minimum()), bounds.maximum());
    // While AKS's autoscaler is on, it alone moves the size, and a size that is sent is ignored.
    boolean sizeIsReadOnly = limits == Limits.WHILE_AUTOSCALED && live.bounds().isPresent();
    return new Scale(
        sizeIsReadOnly ? live.size() : inForce.clamp(live.size()),
        Optional.of(inForce).filter(_ -> limits != Limits.NEVER));
  }

  private Scale fixed() {
    boolean enforced = !tolerant() || !last.equals(declared);
    int size = enforced ? declared.least() : live.size();
    if (limits != Limits.ALWAYS) {
      return new Scale(size, Optional.empty());
    }
    // Whoever resizes such a pool has to move its bounds too.
    return enforced || adopting
        ? new Scale(
            size,
            Optional.of(
                pinned(
                    Math.min(lowered.orElse(declared.least()), size),
                    Math.max(declared.least(), size))))
        : live;
  }

  private boolean switchedOff() {
    return limits == Limits.WHILE_AUTOSCALED
        && declared.autoscaled()
        && last.autoscaled()
        && live.bounds().isEmpty()
        && (tolerant() || autoscalerRefused);
  }

  private boolean tolerant() {
    return withCoral || spec.ignoreSizeDrift();
  }

  /** EKS takes no maximum of 0. */
  private static Bounds pinned(int minimum, int maximum) {
    return new Bounds(minimum, Math.max(maximum, 1));
  }
}
