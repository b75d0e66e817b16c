package io.coraloperator.cloud.pool;

import io.coraloperator.api.FieldChange;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One field of a manifest, beside the pool's value.
 *
 * @param declared null if the manifest leaves it to the cloud
 */
public record Setting(String path, @Nullable Object declared, @Nullable Object live) {
  /**
   * The settings that differ. Clouds change letter case and the order of lists, so those do not
   * count.
   */
  public static List<FieldChange> differences(List<Setting> settings) {
    return settings.stream()
        .filter(
            setting ->
                setting.declared != null && !plain(setting.declared).equals(plain(setting.live)))
        .map(setting -> FieldChange.of(setting.path, setting.live, setting.declared))
        .toList();
  }

  private static List<String> plain(@Nullable Object value) {
    Stream<?> items =
        value instanceof Collection<?> many ? many.stream() : Stream.ofNullable(value);
    return items
        .map(item -> item.toString().strip().toLowerCase(Locale.ROOT))
        .distinct()
        .sorted()
        .toList();
  }
}
