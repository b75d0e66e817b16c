package io.coraloperator.cloud;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Maps of tags whose keys ignore letter case, as they do in Azure, IAM and OCI. */
public final class Tags {
  private Tags() {}

  /** A copy that may be changed. */
  public static Map<String, String> anyCase(@Nullable Map<String, String> tags) {
    var copy = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(requireNonNullElse(tags, Map.of()));
    return copy;
  }

  public static Optional<String> find(Map<String, String> tags, String key) {
    return spelling(tags, key).map(tags::get);
  }

  /** Sets a tag, under the spelling that its key has already. */
  public static void put(Map<String, String> tags, String key, String value) {
    tags.put(spelling(tags, key).orElse(key), value);
  }

  private static Optional<String> spelling(Map<String, String> tags, String key) {
    return tags.containsKey(key)
        ? Optional.of(key)
        : tags.keySet().stream().filter(key::equalsIgnoreCase).findFirst();
  }
}
