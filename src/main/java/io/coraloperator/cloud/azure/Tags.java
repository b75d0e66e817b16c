package io.coraloperator.cloud.azure;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Azure's tags, whose keys ignore letter case. */
public final class Tags {
  private Tags() {}

  /** A copy that may be changed. */
  public static Map<String, String> of(@Nullable Map<String, String> tags) {
    var copy = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(requireNonNullElse(tags, Map.of()));
    return copy;
  }
}
