package io.coraloperator.plan;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a step sees when it looks at its object. A step that cannot tell throws an {@link
 * Interruption}.
 */
public sealed interface Finding {
  Fine FINE = new Fine("");

  /** Fine, with something that the user should know. */
  static Fine fine(String note) {
    return new Fine(note);
  }

  static Waiting waiting(String message) {
    return new Waiting(Reason.PROGRESSING, message, null, null);
  }

  static Needed needed(Change... changes) {
    return needed(List.of(changes));
  }

  /** With no changes this is the same as fine. */
  static Needed needed(List<Change> changes) {
    return new Needed(changes, FINE, () -> needed());
  }

  /** The steps that follow from what was read. They run at once, in this step's place. */
  record Branch(List<Step> steps) implements Finding {}

  /** The object is as it should be. */
  record Fine(String note) implements Finding {}

  /** Something is under way. The operator looks again with back-off, unless told better. */
  record Waiting(
      Reason reason, String message, @Nullable Duration delay, @Nullable BooleanSupplier moved)
      implements Finding {

    /** Look again after this long. */
    public Waiting after(Duration wait) {
      return new Waiting(reason, message, wait, moved);
    }

    /**
     * Look again once a cheap read of the target cluster says that something has moved. It is
     * polled often at first, so it must not call a cloud.
     */
    public Waiting until(BooleanSupplier somethingMoved) {
      return new Waiting(reason, message, delay, somethingMoved);
    }

    /** Reports the wait under a reason that says more than Progressing. */
    public Waiting because(Reason cause) {
      return new Waiting(cause, message, delay, moved);
    }

    public Waiting saying(String other) {
      return new Waiting(reason, other, delay, moved);
    }
  }

  /**
   * Changes to make in order, and what holds once they are made. The step is not observed again.
   *
   * @param later what follows from these changes: the objects of a release, or what a later
   *     reconcile will need. Plan lists it too, and Apply does not ask
   */
  record Needed(List<Change> changes, Finding afterwards, Supplier<Needed> later)
      implements Finding {
    public Needed then(Finding next) {
      return new Needed(changes, next, later);
    }

    public Needed andLater(Supplier<Needed> more) {
      return new Needed(changes, afterwards, more);
    }
  }
}
