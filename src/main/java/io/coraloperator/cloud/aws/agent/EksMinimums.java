package io.coraloperator.cloud.aws.agent;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.pool.ScalingGroup;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StillWaiting;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts back the minimums that Coral lowered. The tags go last, since they are the only record. */
final class EksMinimums {
  private static final Duration POLL = Duration.ofSeconds(3);

  private final Lazy<List<ScalingGroup>> tagged;

  EksMinimums(Supplier<List<ScalingGroup>> groups) {
    tagged =
        new Lazy<>(
            () -> groups.get().stream().filter(group -> restoreOf(group).isPresent()).toList());
  }

  List<Step> steps() {
    Step raise = new Step("the lowered minimums", this::raise);
    return List.of(raise, new Step("the tags of lowered minimums", this::untag).needs(raise));
  }

  private Finding raise() {
    return Finding.needed(
        tagged.get().stream()
            .filter(group -> !group.busy())
            .flatMap(
                group ->
                    target(group).stream()
                        .map(
                            minimum ->
                                Change.update(
                                    group.title(),
                                    List.of(FieldChange.of("minSize", group.minimum(), minimum)),
                                    () ->
                                        group
                                            .reread()
                                            .ifPresent(
                                                now -> target(now).ifPresent(now::raiseMinimum)))))
            .toList());
  }

  /** A busy group may be in the middle of Coral's lowering, or of its undoing. */
  private Finding untag() {
    List<ScalingGroup> groups =
        tagged.get().stream().flatMap(group -> group.reread().stream()).toList();
    String busy =
        groups.stream().filter(ScalingGroup::busy).map(ScalingGroup::title).collect(joining(", "));
    return Finding.needed(
            groups.stream()
                .filter(group -> !group.busy())
                .flatMap(
                    group ->
                        restoreOf(group).stream().map(restore -> untag(group, restore.tagKeys())))
                .toList())
        .then(
            busy.isEmpty()
                ? Finding.FINE
                : Finding.waiting(
                        "Waiting for EKS to finish updating %s, to put back the minimum."
                            .formatted(busy))
                    .after(POLL));
  }

  private static Change untag(ScalingGroup group, List<String> keys) {
    return Change.update(
        group.title(),
        keys.stream()
            .map(key -> FieldChange.of("tags." + key, group.tags().get(key), null))
            .toList(),
        () -> {
          if (target(group).isPresent()) {
            throw new StillWaiting(
                "The minimum of %s is not back yet. The operator sets it again; if this lasts, see the group's updates in AWS."
                    .formatted(group.title()));
          }
          group.untag(keys);
        });
  }

  private static Optional<Integer> target(ScalingGroup group) {
    return restoreOf(group).map(MinimumTags.Restore::raiseTo);
  }

  private static Optional<MinimumTags.Restore> restoreOf(ScalingGroup group) {
    return EksCluster.MINIMUM_TAGS.restore(group.tags(), group.minimum(), group.maximum());
  }
}
