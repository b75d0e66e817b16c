package io.coraloperator.api;

import static java.util.stream.Collectors.joining;

import io.coraloperator.support.Text;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/**
 * A set of inputs as short fingerprints of their names and values. They are small enough for
 * status, show no value, and still tell whether two members share an edit.
 */
public record Digests(SortedMap<String, String> byKey) {
  /** The input that holds a chart's or an add-on's exact version. */
  public static final String VERSION = "version";

  /** In a set of edits, the value of an input that is removed. */
  private static final String REMOVED = "-";

  /** From each input's name and value. */
  public static Digests of(Map<String, String> inputs) {
    var byKey = new TreeMap<String, String>();
    new TreeMap<>(inputs)
        .forEach(
            (name, value) ->
                byKey.merge(
                    key(name),
                    Text.fingerprint(value, 8),
                    (first, second) -> Text.fingerprint(first + second, 8)));
    return new Digests(byKey);
  }

  public static Digests parse(String text) {
    var byKey = new TreeMap<String, String>();
    for (String entry : StringUtils.split(text)) {
      byKey.put(StringUtils.substringBefore(entry, ':'), StringUtils.substringAfter(entry, ':'));
    }
    return new Digests(byKey);
  }

  /** The edits that lead here from {@code before}. */
  public Digests since(Digests before) {
    var edits = new TreeMap<>(byKey);
    edits.entrySet().removeAll(before.byKey.entrySet());
    before.byKey.keySet().stream()
        .filter(key -> !byKey.containsKey(key))
        .forEach(key -> edits.put(key, REMOVED));
    return new Digests(edits);
  }

  /** Whether all these edits have been made to it. */
  public boolean includes(Digests edits) {
    return edits.byKey.entrySet().stream()
        .allMatch(edit -> byKey.getOrDefault(edit.getKey(), REMOVED).equals(edit.getValue()));
  }

  /**
   * Of these edits, the likeliest cause of a failure: a new version, whatever else came with it.
   */
  public Digests blamed() {
    return sets(VERSION) ? only(VERSION) : this;
  }

  public boolean sets(String name) {
    return !byKey.getOrDefault(key(name), REMOVED).equals(REMOVED);
  }

  public Digests only(String name) {
    return filter(key(name)::equals);
  }

  public Digests without(String name) {
    return filter(key -> !key.equals(key(name)));
  }

  /** With one input as it is in {@code other}. */
  public Digests taking(String name, Digests other) {
    var joined = new TreeMap<>(without(name).byKey);
    joined.putAll(other.only(name).byKey);
    return new Digests(joined);
  }

  @Override
  public String toString() {
    return byKey.entrySet().stream()
        .map(entry -> entry.getKey() + ":" + entry.getValue())
        .collect(joining(" "));
  }

  private Digests filter(Predicate<String> kept) {
    var some = new TreeMap<>(byKey);
    some.keySet().removeIf(kept.negate());
    return new Digests(some);
  }

  private static String key(String name) {
    return Text.fingerprint(name, 6);
  }
}
