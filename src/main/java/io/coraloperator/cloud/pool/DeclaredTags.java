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
 */
public final class DeclaredTags {
  private static final String RECORD = "coral-operator-tags";
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)(coral-operator|coral[.]zoorik[.]com|zoorik-(cluster|created-by)$|aws:).*");

  private DeclaredTags() {}

  /** Whether the key is the operator's, Coral's or the cloud's. */
  public static boolean isReserved(String key) {
    return RESERVED.matcher(key).matches();
  }

  /** Those that a manifest has put on the pool. */
  public static Map<String, String> recordedIn(Map<String, String> live) {
    Set<String> keys = Set.copyOf(List.of(Tags.find(live, RECORD).orElse("").split(" ", -1)));
    Map<String, String> tags = new TreeMap<>(live);
    tags.keySet().removeIf(key -> isReserved(key) || !keys.contains(fingerprint(key)));
    return tags;
  }

  /** Sets the declared tags and their record. */
  public static void put(Map<String, String> tags, Map<String, String> declared) {
    declared.forEach((key, value) -> Tags.put(tags, key, value));
    if (declared.isEmpty()) {
      tags.keySet().removeIf(RECORD::equalsIgnoreCase);
    } else {
      Tags.put(
          tags,
          RECORD,
          declared.keySet().stream().map(DeclaredTags::fingerprint).sorted().collect(joining(" ")));
    }
  }

  private static String fingerprint(String key) {
    return Text.fingerprint(key.toLowerCase(Locale.ROOT), 7);
  }
}
