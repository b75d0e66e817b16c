package io.coraloperator.cloud.azure.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;

/**
 * Azure's roles and assignments take no tags, so those that the operator makes are known by how
 * their GUID starts, which nobody can edit.
 */
final class OperatorGuid {
  private static final String MARK = "c07a10be";

  private OperatorGuid() {}

  static String random() {
    return marked(UUID.randomUUID());
  }

  /** The same for the same parts, in any letter case. */
  static String of(String... parts) {
    return marked(
        UUID.nameUUIDFromBytes(String.join(" ", parts).toLowerCase(Locale.ROOT).getBytes(UTF_8)));
  }

  static boolean marks(String guid) {
    return guid.toLowerCase(Locale.ROOT).startsWith(MARK);
  }

  private static String marked(UUID guid) {
    return MARK + guid.toString().substring(MARK.length());
  }
}
