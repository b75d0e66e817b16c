package io.coraloperator.cloud.pool;

import io.coraloperator.coral.VendorNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The two tags in which Coral records that it lowered a pool's minimum, and what they call for. */
public record MinimumTags(String original, String lowered) {
  /** Each cloud allows other characters in a key, so each has its own after Coral's prefix. */
  public static MinimumTags separatedBy(char separator) {
    String prefix = VendorNames.GROUP + separator;
    return new MinimumTags(prefix + "original-min", prefix + "lowered-min");
  }

  /**
   * What to do with one pool.
   *
   * @param raiseTo the minimum to put back; null to keep the one that it has
   * @param tagKeys the tags to remove, as the pool spells them
   */
  public record Restore(@Nullable Integer raiseTo, List<String> tagKeys) {}

  /** Empty when the pool is to be left alone. A pool that is not autoscaled has no limits. */
  public Optional<Restore> restore(
      Map<String, String> tags, @Nullable Integer minimum, @Nullable Integer maximum) {
    List<String> keys = keysIn(tags);
    return number(tags, original)
        .map(
            before -> {
              if (minimum == null || maximum == null) {
                return new Restore(null, keys);
              }
              int target = Math.min(before, maximum);
              // A minimum other than the one that Coral set is somebody's later choice.
              boolean stillCorals = number(tags, lowered).equals(Optional.of(minimum));
              return new Restore(target > minimum && stillCorals ? target : null, keys);
            });
  }

  /** The two tags, as the pool spells them. */
  public List<String> keysIn(Map<String, String> tags) {
    return tags.keySet().stream()
        .filter(key -> key.equalsIgnoreCase(original) || key.equalsIgnoreCase(lowered))
        .toList();
  }

  /**
   * The minimum from before Coral lowered it to this one; empty if it has not. Where tags and sizes
   * are written apart, the tag can be a step ahead of the minimum.
   */
  public Optional<Integer> loweredFrom(Map<String, String> tags, int minimum) {
    return number(tags, lowered)
        .filter(set -> set <= minimum)
        .flatMap(_ -> number(tags, original))
        .filter(before -> before > minimum);
  }

  /** The minimum that Coral last set. */
  public Optional<Integer> loweredTo(Map<String, String> tags) {
    return number(tags, lowered);
  }

  private static Optional<Integer> number(Map<String, String> tags, String key) {
    return tags.entrySet().stream()
        .filter(tag -> tag.getKey().equalsIgnoreCase(key))
        .map(tag -> tag.getValue().strip())
        .filter(value -> value.matches("[+]?[0-9]{1,9}"))
        .map(Integer::valueOf)
        .findFirst();
  }
}
