package io.coraloperator.helm.values;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Revision;
import io.coraloperator.plan.Lazy;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * All the values that a release should have: the user's, and the operator's own. While their
 * fingerprint is the one on Helm's record, the record stands for them, and no file is parsed.
 */
public final class ReleaseValues {
  private final Release release;
  private final ValueSources sources;
  private final Lazy<ObjectNode> own;
  private final Lazy<Values> declared;
  private final Lazy<Boolean> hidden;
  private final BiFunction<Values, Supplier<ObjectNode>, Values> carry;

  /**
   * @param combine lays the operator's values over or under the user's
   * @param carry gives a revision's values those of the operator's that may not wait for a wave
   */
  public ReleaseValues(
      Release release,
      ValueSources sources,
      Supplier<ObjectNode> own,
      Function<ObjectNode, Values> combine,
      BiFunction<Values, Supplier<ObjectNode>, Values> carry) {
    this.release = release;
    this.sources = sources;
    this.carry = carry;
    this.own = new Lazy<>(own);
    this.declared = new Lazy<>(() -> combine.apply(this.own.get()));
    this.hidden =
        new Lazy<>(
            () -> {
              sources.hideSecrets();
              return true;
            });
  }

  public ReleaseValues(
      Release release,
      ValueSources sources,
      Supplier<ObjectNode> own,
      Function<ObjectNode, Values> combine) {
    this(release, sources, own, combine, (recorded, _) -> recorded);
  }

  public ValueSources sources() {
    return sources;
  }

  /** The values as they are declared, with their files. */
  public Values declared() {
    return declared.get();
  }

  /** The same, but while a change waits for its wave, those on record. */
  public Values wanted() {
    return release.kept().map(kept -> carry.apply(kept.values(), own)).orElseGet(declared);
  }

  /**
   * Whether the user's values are those of the current revision, and so have passed their checks.
   */
  public boolean sourcesAreRecorded() {
    return release.kept().isPresent()
        || release
            .current()
            .flatMap(this::markOn)
            .filter(mark -> mark.contains(sources.fingerprint()))
            .isPresent();
  }

  /** Refuses what cannot be read or combined, unless the current revision has just that. */
  public void check() {
    if (release.current().filter(this::isMarked).isEmpty()) {
      var _ = wanted();
    }
  }

  public boolean areIn(Revision revision) {
    return isMarked(revision) || changesFrom(revision).isEmpty();
  }

  public List<FieldChange> changesFrom(Revision revision) {
    return wanted().changesFrom(revision.values(), revision.madeByOperator());
  }

  /**
   * The value of {@link Mark#VALUES}. Helm copies labels to later revisions, so it names its own.
   */
  public String mark(int revision) {
    return release.kept().isPresent()
        ? "kept"
        : revision + "." + sources.fingerprint() + "." + Text.fingerprint(own.get().toString(), 20);
  }

  /** What spares later reconciles the reading of files whose values this revision has. */
  public Optional<String> missingMark(Revision revision) {
    // With the mark, the record alone says which values to hide.
    return release.kept().isPresent()
            || !sources.hasFiles()
            || isMarked(revision)
            || !revision.hidesAllOf(declared())
        ? Optional.empty()
        : Optional.of(mark(revision.number()));
  }

  private boolean isMarked(Revision revision) {
    return release.kept().isEmpty()
        && markOn(revision).filter(mark(revision.number())::equals).isPresent();
  }

  private Optional<String> markOn(Revision revision) {
    if (!revision.namesSecrets()) {
      // Its record does not say which of its values came from a Secret.
      hidden.get();
    }
    return revision.mark(Mark.VALUES).filter(mark -> mark.startsWith(revision.number() + "."));
  }
}
