package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import java.time.Instant;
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
public final class Release implements UpgradeDecision.Past {
  final Helm helm;
  final InstantSource clock;
  final Managed owner;
  final String purpose;
  private final Supplier<Target> target;
  private final LiveObjects live;
  final RunContext context;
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
      RunContext context,
      Managed owner,
      String purpose,
      Supplier<Target> target,
      LiveObjects live,
      Supplier<ReleaseName> name,
      Supplier<Optional<ReleaseRecord>> lastRecord) {
    this.helm = helm;
    this.clock = context::now;
    this.context = context;
    this.owner = owner;
    this.purpose = purpose;
    this.target = target;
    this.live = live;
    this.name = name;
    this.lastRecord = lastRecord;
    this.newest =
        new Lazy<>(
            () -> {
              Optional<Revision> latest = history().latest();
              // These show in the objects, whether or not the manifest still names their Secret.
              latest
                  .filter(Revision::namesSecrets)
                  .ifPresent(revision -> revision.values().hideSecrets(context.redactor()));
              return latest;
            });
    this.marks =
        new Lazy<>(() -> current().map(revision -> history().marksAt(revision)).orElse(Map.of()));
  }

  public Target target() {
    return target.get();
  }

  public LiveObjects live() {
    return live;
  }

  public Instant now() {
    return clock.instant();
  }

  public ObjectId idOf(JsonNode object) {
    return ObjectId.of(object, name().namespace());
  }

  public List<ObjectNode> objectsIn(String manifest) {
    return Manifest.objects(manifest, "The manifest of " + name(), helm);
  }

  History history() {
    return new History(target.get(), name(), this::objectsIn);
  }

  /**
   * The revision whose objects should be live: the latest, or after a failure the last that was
   * deployed.
   */
  public Optional<Revision> good() {
    return current()
        .flatMap(
            revision ->
                revision.failed()
                    ? lastGoodBefore(revision)
                    : Optional.of(revision).filter(Revision::deployed));
  }

  /**
   * While a change waits for its wave, the revision whose chart and values stand for the declared
   * ones.
   */
  public Optional<Revision> kept() {
    return context.holdsChange() ? good() : Optional.empty();
  }

  boolean hasNothingToKeep() {
    return context.holdsChange() && good().isEmpty();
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
  public Optional<Integer> rolledOut() {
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
          "%s has values that the manifest does not declare: %s. Copy them into %s or valuesFrom (helm get values %s -n %s shows them). To drop one, declare it first, and remove it once the release is taken over."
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
              history().mark(revision, wanted);
              marks.set(wanted);
              justMarked = true;
            }));
  }

  public Step removal() {
    return new Step(
        "the Helm release", () -> Finding.needed(current().map(this::uninstall).stream().toList()));
  }

  private Change uninstall(Revision last) {
    return new Change(
        Change.Action.UNINSTALL,
        name().toString(),
        List.of(),
        () -> {
          // An earlier step may have deleted a CRD.
          live.forget();
          write(
              () -> {
                new UnservedKinds(this).passOver(last);
                history().markUndoing(last);
                helm.uninstall(target.get(), name());
              });
          newest.set(Optional.empty());
          marks.set(Map.of());
        });
  }

  /**
   * Gives up on a deployed revision whose workloads do not roll out. The cause stays in Helm's
   * record.
   */
  public Change rollBack(Revision from, Revision to, String cause) {
    Change rollback = rollBack(from, to);
    return new Change(
        rollback.action(),
        rollback.object(),
        rollback.fields(),
        () -> {
          write(() -> history().markFailed(from, HelmErrors.NO_ROLLOUT + cause));
          rollBack(current().orElseThrow(), to).write().run();
        });
  }

  Change rollBack(Revision from, Revision to) {
    return new Change(
        Change.Action.ROLL_BACK,
        name().toString(),
        List.of(FieldChange.of("revision", from.number(), to.number())),
        () -> {
          List.of(from, to).forEach(new UnservedKinds(this)::passOver);
          Helm.Apply apply = ApplyMethod.after(this, List.of(from, to));
          history().markUndoing(from);
          run(() -> helm.rollBack(target.get(), name(), to.number(), apply));
        });
  }

  @Override
  public Optional<Revision> before(Revision revision) {
    return history().numbered(revision.number() - 1);
  }

  @Override
  public Optional<Revision> lastGoodBefore(Revision revision) {
    return history().lastGoodBefore(revision);
  }

  /** The last revision whose pods are known to have worked, or else the last that was deployed. */
  @Override
  public Optional<Revision> lastRolledOutBefore(Revision revision) {
    return rolledOut()
        .filter(number -> number < revision.number())
        .flatMap(history()::numbered)
        .or(() -> lastGoodBefore(revision));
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

  /** Runs helm. If that leaves its revision pending, the cause goes into the record. */
  void run(Runnable command) {
    try {
      write(command);
      justWritten = true;
    } catch (Problem failure) {
      if (failure.reason() == Reason.HELM_FAILED) {
        current()
            .filter(this::isOwnPending)
            .ifPresent(
                pending -> write(() -> history().markFailed(pending, HelmErrors.saidIn(failure))));
      }
      throw failure;
    }
  }

  /**
   * Reconciles of one release never overlap, so the operator's own pending revision has no process.
   */
  boolean isOwnPending(Revision revision) {
    return revision.inProgress()
        && switch (revision.status()) {
          case "pending-rollback" ->
              before(revision).filter(undone -> undone.beingUndone).isPresent();
          case "uninstalling" -> revision.beingUndone;
          default -> revision.madeByOperator();
        };
  }

  void write(Runnable change) {
    try {
      change.run();
    } finally {
      newest.forget();
      marks.forget();
      justMarked = false;
      live.forget();
    }
  }
}
