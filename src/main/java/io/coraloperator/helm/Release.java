package io.coraloperator.helm;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * One release in one reconcile: what Helm has on record, and whether the resource may change it.
 */
public final class Release implements UpgradeDecision.History {
  final Helm helm;
  final InstantSource clock;
  final Managed owner;
  final Supplier<Target> target;
  final LiveObjects live;

  final String purpose;
  private final Supplier<ReleaseName> name;
  private final Lazy<Optional<Revision>> newest;
  private final Lazy<Map<Mark, String>> marks;
  private final Supplier<Optional<ReleaseRecord>> lastRecord;
  private boolean justWritten;

  /** Whether this reconcile has written the marks of the current revision. */
  private boolean justMarked;

  /**
   * @param purpose see {@link Mark#PURPOSE}
   * @param lastRecord from status, which is all that release 0.1.0 kept of a take-over or a rollout
   */
  public Release(
      Helm helm,
      InstantSource clock,
      Managed owner,
      String purpose,
      Supplier<Target> target,
      LiveObjects live,
      Supplier<ReleaseName> name,
      Supplier<Optional<ReleaseRecord>> lastRecord) {
    this.helm = helm;
    this.clock = clock;
    this.owner = owner;
    this.purpose = purpose;
    this.target = target;
    this.live = live;
    this.name = name;
    this.lastRecord = lastRecord;
    this.newest = new Lazy<>(() -> Releases.latest(target.get(), name.get()));
    this.marks =
        new Lazy<>(
            () ->
                current()
                    .map(revision -> Releases.marksAt(target.get(), revision))
                    .orElse(Map.of()));
  }

  public ReleaseName name() {
    return name.get();
  }

  /** The latest revision, unless the release is not installed. */
  public Optional<Revision> current() {
    return newest.get().filter(revision -> !revision.status().equals("uninstalled"));
  }

  /** The same, if some step has read it. */
  public Optional<Revision> known() {
    return newest.known().flatMap(_ -> current());
  }

  /** What status shows. It reads nothing. */
  public Optional<ReleaseRecord> record() {
    if (marks.known().isEmpty()) {
      return lastRecord.get().filter(_ -> newest.known().isEmpty() || current().isPresent());
    }
    return current()
        .filter(_ -> managed())
        .map(_ -> new ReleaseRecord(name().namespace(), name().name(), rolledOut().orElse(null)));
  }

  public Optional<String> mark(Mark mark) {
    return Optional.ofNullable(marks.get().get(mark));
  }

  /** Whether the operator made the release, has upgraded it, or has taken it over. */
  public boolean managed() {
    return takenOver() || current().flatMap(revision -> revision.labels).isPresent();
  }

  /** Whether it is known to be managed for this purpose, whatever its chart is called. */
  public boolean takenOver() {
    return mark(Mark.PURPOSE).map(purpose::equals).orElseGet(() -> inStatus().isPresent());
  }

  /** The latest revision seen rolled out. */
  Optional<Integer> rolledOut() {
    return mark(Mark.ROLLED_OUT)
        .map(NumberUtils::toInt)
        .or(() -> inStatus().map(ReleaseRecord::rolledOutRevision));
  }

  private Optional<ReleaseRecord> inStatus() {
    return lastRecord
        .get()
        .filter(
            kept ->
                current().isPresent()
                    && isOwnerAtWork()
                    && name().equals(new ReleaseName(kept.namespace(), kept.name())));
  }

  private boolean isOwnerAtWork() {
    return owner.hasFinalizer(owner.finalizer());
  }

  /** Refuses to take over a release while an upgrade would drop any of its values. */
  public void requireDeclared(Predicate<List<String>> declared, String field) {
    // Helm copies labels to the revisions that people make afterwards, whose values are theirs.
    if ((managed() && isOwnerAtWork()) || current().flatMap(Revision::ownLabels).isPresent()) {
      return;
    }
    List<String> missing =
        current().stream()
            .flatMap(revision -> revision.values().paths().stream())
            .filter(declared.negate())
            .map(Values::name)
            .toList();
    if (!missing.isEmpty()) {
      throw new Problem(
          Reason.UNDECLARED_VALUES,
          "%s has values that the manifest does not declare: %s. Copy them into %s or valuesFrom (helm get values %s -n %s shows them); a null drops one."
              .formatted(
                  name(), String.join(", ", missing), field, name().name(), name().namespace()));
    }
  }

  /** Marks the release, if there is one, as the operator's to manage from now on. */
  public Step takeOver() {
    return new Step("taking over the Helm release", () -> marking(Map.of()));
  }

  /** Adds these to the marks of a release that is, or is to be, managed. */
  public Finding marking(Map<Mark, String> more) {
    // A helm that is at work would write its own labels over them.
    Revision revision = current().filter(found -> !found.inProgress()).orElse(null);
    if (revision == null) {
      return Finding.FINE;
    }
    Map<Mark, String> wanted = new EnumMap<>(Mark.class);
    wanted.putAll(marks.get());
    wanted.put(Mark.PURPOSE, purpose);
    rolledOut().ifPresent(number -> wanted.put(Mark.ROLLED_OUT, number.toString()));
    wanted.putAll(more);
    if (revision.isRollback()) {
      wanted.put(Mark.MARKED, Integer.toString(revision.number()));
    }
    if ((justMarked ? marks.get() : revision.marks).entrySet().containsAll(wanted.entrySet())) {
      return Finding.FINE;
    }
    return Finding.needed(
        Change.record(
            name().toString(),
            () -> {
              Releases.mark(target.get(), revision, wanted);
              marks.set(wanted);
              justMarked = true;
            }));
  }

  public Step removal() {
    return new Step(
        "the Helm release",
        () -> Finding.needed(current().map(_ -> uninstall()).stream().toList()));
  }

  Change uninstall() {
    return new Change(
        Change.Action.UNINSTALL,
        name().toString(),
        List.of(),
        () -> {
          write(() -> helm.uninstall(target.get(), name()));
          newest.set(Optional.empty());
          marks.set(Map.of());
        });
  }

  Change rollBack(Revision from, Revision to) {
    return new Change(
        Change.Action.ROLL_BACK,
        name().toString(),
        List.of(FieldChange.of("revision", from.number(), to.number())),
        () ->
            write(
                () -> {
                  Releases.markUndoing(target.get(), from);
                  helm.rollBack(target.get(), name(), to.number());
                }));
  }

  @Override
  public Optional<Revision> before(Revision revision) {
    return Releases.numbered(target.get(), name(), revision.number() - 1);
  }

  @Override
  public Optional<Revision> lastGoodBefore(Revision revision) {
    return Releases.lastGoodBefore(target.get(), revision);
  }

  @Override
  public boolean isAccepted(Revision rollback) {
    return mark(Mark.ACCEPTED).equals(Optional.of(Integer.toString(rollback.number())));
  }

  int nextRevision() {
    return newest.get().map(Revision::number).orElse(0) + 1;
  }

  /** Whether helm has just applied every object, so that there is no drift to look for. */
  public boolean justWritten() {
    return justWritten;
  }

  void write(Runnable change) {
    try {
      change.run();
      justWritten = true;
    } finally {
      newest.forget();
      marks.forget();
      justMarked = false;
      live.forget();
    }
  }
}
