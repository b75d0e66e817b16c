package io.coraloperator.cloud.pool;

import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.cloud.Tags;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The sizes that a manifest declares. The last ones applied are kept in a tag on the pool, which is
 * how an edit is told from another party's change even after status is lost.
 *
 * @param least the minimum, or the size of a fixed pool
 * @param most the maximum; absent for a fixed pool
 */
public record DeclaredSizes(int least, Optional<Integer> most) {
  /** A key that every cloud allows. */
  public static final String TAG = "coral-operator-declared";

  /** Stands for a number that is being written, and so equals none that a manifest can declare. */
  private static final int CHANGING = -1;

  private static final String CHANGING_TEXT = "changing";
  private static final Pattern FORM =
      Pattern.compile("(?:size|minimum)=([0-9]{1,9}|changing)(?: maximum=([0-9]{1,9}|changing))?");

  public static DeclaredSizes of(NodePoolSpec spec) {
    return spec.bounds()
        .map(bounds -> new DeclaredSizes(bounds.minimum(), Optional.of(bounds.maximum())))
        .orElseGet(() -> new DeclaredSizes(spec.startingSize(), Optional.empty()));
  }

  /** Empty for a pool that the operator has neither made nor adopted. */
  public static Optional<DeclaredSizes> recordedIn(Map<String, String> tags) {
    return Tags.find(tags, TAG)
        .map(text -> FORM.matcher(text.strip()))
        .filter(Matcher::matches)
        .map(
            match ->
                new DeclaredSizes(
                    number(match.group(1)),
                    Optional.ofNullable(match.group(2)).map(DeclaredSizes::number)));
  }

  public boolean autoscaled() {
    return most.isPresent();
  }

  public boolean leastIsChanging() {
    return least == CHANGING;
  }

  /**
   * The record while {@code next} is being written, so that an edit back to this one counts too.
   */
  public DeclaredSizes onTheWayTo(DeclaredSizes next) {
    return new DeclaredSizes(
        least == next.least ? least : CHANGING,
        most.equals(next.most) ? most : Optional.of(CHANGING));
  }

  public String tag() {
    return most.map(maximum -> "minimum=" + text(least) + " maximum=" + text(maximum))
        .orElse("size=" + text(least));
  }

  @Override
  public String toString() {
    return least + most.map(maximum -> "-" + maximum).orElse("");
  }

  private static int number(String text) {
    return text.equals(CHANGING_TEXT) ? CHANGING : Integer.parseInt(text);
  }

  private static String text(int number) {
    return number == CHANGING ? CHANGING_TEXT : String.valueOf(number);
  }
}
