package io.coraloperator.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.Strings;

/** Bytes to text, and text to a short name. */
public final class Text {
  private Text() {}

  public static String of(byte[] utf8) {
    return Strings.CS.removeStart(new String(utf8, UTF_8), "\uFEFF");
  }

  /** The first {@code digits} hex digits of the text's SHA-256. */
  public static String fingerprint(String text, int digits) {
    return DigestUtils.sha256Hex(text).substring(0, digits);
  }
}
