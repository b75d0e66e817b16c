package io.coraloperator.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.Strings;
import org.apache.commons.text.similarity.LevenshteinDistance;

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

  public static byte[] pack(String text) {
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  /** Only for what {@link #pack} gave, since it has no limit. */
  public static String unpack(byte[] packed) {
    try (var gzip = new GZIPInputStream(new ByteArrayInputStream(packed))) {
      return of(gzip.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the two differ by no more than letter case and so many slips. */
  public static boolean resembles(String text, String other, int slips) {
    return new LevenshteinDistance(slips)
            .apply(text.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT))
        >= 0;
  }
}
