package io.coraloperator.cloud.pool;

import static java.util.stream.Collectors.joining;

import io.coraloperator.cloud.Tags;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The tags that a manifest declares for a pool. One more tag holds fingerprints of their keys,
 * which is how one that was dropped is told from another party's.
 *
 * @param anyCase whether the cloud takes keys that differ in letter case for the same
 */
public record DeclaredTags(Map<String, String> tags, boolean anyCase) {
  private static final String RECORD = "coral-operator-tags";
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)(coral-operator|coral[.]zoorik[.]com|zoorik-(cluster|created-by)$|aws:).*");

  /** Whether the key is the operator's, Coral's or the cloud's. */
  public static boolean isReserved(String key) {
    return RESERVED.matcher(key).matches();
  }

  /** Those that a manifest has put on the pool. */
  public static Map<String, String> recordedIn(Map<String, String> live) {
    Set<String> keys = Set.copyOf(List.of(Tags.find(live, RECORD).orElse("").split(" ", -1)));
    Map<String, String> tags = new TreeMap<>(live);
    tags.keySet()
        .removeIf(
            key ->
                isReserved(key)
                    || !(keys.contains(fingerprint(key, true))
                        || keys.contains(fingerprint(key, false))));
    return tags;
  }

  /** Removes those that only an earlier manifest declared. */
  public void dropFrom(Map<String, String> live) {
    Map<String, String> kept = anyCase ? Tags.anyCase(tags) : tags;
    recordedIn(live).keySet().stream().filter(key -> !kept.containsKey(key)).forEach(live::remove);
  }

  /** Sets these and their record. */
  public void putIn(Map<String, String> live) {
    tags.forEach(anyCase ? (key, value) -> Tags.put(live, key, value) : live::put);
    if (tags.isEmpty()) {
      live.keySet().removeIf(RECORD::equalsIgnoreCase);
    } else {
      Tags.put(
          live,
          RECORD,
          tags.keySet().stream()
              .map(key -> fingerprint(key, anyCase))
              .sorted()
              .collect(joining(" ")));
    }
  }

  private static String fingerprint(String key, boolean anyCase) {
    return Text.fingerprint(anyCase ? key.toLowerCase(Locale.ROOT) : "exactly " + key, 7);
  }
}
