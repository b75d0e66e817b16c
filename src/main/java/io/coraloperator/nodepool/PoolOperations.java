package io.coraloperator.nodepool;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Starts a pool's long operations, one at a time, and reports the last one if it failed. */
final class PoolOperations {
  /** What this reconcile follows. */
  enum Occasion {
    CHECK,
    EDIT,
    REQUEST
  }

  private final CloudPool cloud;
  private final String service;
  private final UpgradeTag tag;
  private final Occasion occasion;
  private boolean beganUpgrade;
  private Optional<String> last;

  /** {@code last} is the operation that an earlier reconcile started for this same manifest. */
  PoolOperations(
      CloudPool cloud, String service, UpgradeTag tag, Optional<String> last, Occasion occasion) {
    this.tag = tag;
    this.cloud = cloud;
    this.service = service;
    this.last = last;
    this.occasion = occasion;
  }

  Optional<String> last() {
    return last;
  }

  /** Empty unless the last operation has failed. */
  Optional<String> failure() {
    return last.flatMap(cloud::failureOf);
  }

  /** Takes the last operation out of status, whatever {@code next} then comes to. */
  Finding.Needed forgetThen(Supplier<Finding> next) {
    return last.isEmpty()
        ? Finding.needed().then(next.get())
        : Finding.needed(Change.record(cloud.title(), () -> last = Optional.empty()))
            .then(new Finding.Branch(List.of(new Step("the node pool", next))));
  }

  Finding create(List<FieldChange> fields, Write write) {
    return start(Change.Action.CREATE, fields, write, waitWhile("being created"));
  }

  Finding.Needed update(List<FieldChange> fields, Write write) {
    return start(Change.Action.UPDATE, fields, write, waitWhile("updating"));
  }

  /** An update that has succeeded and changed nothing would do so for ever. */
  void refuseRepeat(List<FieldChange> fields) {
    if (occasion != Occasion.REQUEST && last.isPresent() && failure().isEmpty()) {
      throw new Problem(
          Reason.FIXED_FIELD_CHANGED,
          "%s: %s accepted an update and did not make the change %s. Add a pool with another name and then delete this one, or set the annotation %s to try again."
              .formatted(cloud.title(), service, fields, Api.RECONCILE_AT));
    }
  }

  /** Each try drains nodes, so a failed upgrade is repeated only when somebody asks. */
  Finding.Needed upgrade(LivePool pool, List<FieldChange> fields, Optional<String> version) {
    if (occasion != Occasion.REQUEST) {
      // The tag outlasts later repairs, and edits that say nothing of the pool itself.
      Optional<String> failure =
          tag.operationIn(pool.state().tags())
              .flatMap(cloud::failureOf)
              .or(() -> occasion == Occasion.EDIT ? Optional.empty() : failure().or(pool::trouble));
      if (failure.isPresent()) {
        throw new Problem(
            Reason.POOL_FAILED,
            "%s is not upgraded. %s Once that is corrected, set the annotation %s to try again."
                .formatted(cloud.title(), failure.get(), Api.RECONCILE_AT));
      }
    }
    // The failed operation may be the only sign of old nodes, so it is kept until a new one starts.
    Write upgrade = pool.upgrade(version);
    return begin(
            Change.Action.UPGRADE,
            fields,
            () -> {
              Optional<String> operation = upgrade.start();
              beganUpgrade = true;
              return operation;
            })
        .then(waitWhile("upgrading"));
  }

  /**
   * Puts the last operation, which the caller takes for an upgrade, on the pool itself. Only a new
   * upgrade replaces one that is there.
   */
  Finding recordUpgrade(LivePool pool) {
    return Finding.needed(
        last
            .filter(_ -> beganUpgrade || tag.operationIn(pool.state().tags()).isEmpty())
            .flatMap(operation -> pool.tagging(UpgradeTag.KEY, tag.value(operation)))
            .map(write -> Change.record(cloud.title(), write))
            .stream()
            .toList());
  }

  /** A deletion that has failed is tried again, and its cause stays in view meanwhile. */
  Finding delete(LivePool pool) {
    String why = pool.trouble().map(cause -> " " + cause).orElse("");
    return start(
        Change.Action.DELETE,
        List.of(),
        pool.deletion(),
        Finding.waiting("%s is being deleted.%s".formatted(cloud.title(), why)));
  }

  Finding waitWhile(String state) {
    return Finding.waiting("%s is %s in %s.".formatted(cloud.title(), state, service));
  }

  /** A write that the cloud took and then failed is reported before it is made again. */
  private Finding.Needed start(
      Change.Action action, List<FieldChange> fields, Write write, Finding underWay) {
    Optional<String> failure = failure();
    if (failure.isEmpty()) {
      return begin(
              action,
              fields,
              () -> {
                last = Optional.empty();
                return write.start();
              })
          .then(underWay);
    }
    return forgetThen(
        () -> {
          throw new Problem(
              Reason.CLOUD_REJECTED,
              "%s: the last change failed in %s. %s Once that is corrected, the operator tries again at its next check."
                  .formatted(cloud.title(), service, failure.get()));
        });
  }

  private Finding.Needed begin(Change.Action action, List<FieldChange> fields, Write write) {
    var change = new Change(action, cloud.title(), fields, () -> last = write.start());
    boolean resize =
        action == Change.Action.UPDATE
            && fields.stream()
                .allMatch(field -> field.path().matches("size|minimum|maximum|tags[.].*"));
    return Finding.needed(resize ? change.needingNoWave() : change);
  }
}
