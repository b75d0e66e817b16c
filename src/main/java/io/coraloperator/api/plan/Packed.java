package io.coraloperator.api.plan;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.coraloperator.support.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * A list as JSON in gzip and base64. A fleet's manifests and plans are much alike, and only so fit
 * one object.
 */
public final class Packed {
  private Packed() {}

  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  public static String pack(List<?> items) {
    return Base64.getEncoder()
        .encodeToString(Text.pack(Uncheck.get(() -> JSON.writeValueAsString(items))));
  }

  /**
   * Throws an {@link IllegalArgumentException} if it is damaged, or as soon as it passes a limit.
   */
  public static <T> List<T> unpack(String packed, Class<T> type, int mostMebibytes, int mostItems) {
    try (var json =
            BoundedInputStream.builder()
                .setInputStream(
                    new GZIPInputStream(
                        new ByteArrayInputStream(Base64.getDecoder().decode(packed))))
                .setMaxCount((long) mostMebibytes << 20)
                .get();
        MappingIterator<T> items = JSON.readerFor(type).readValues(json)) {
      List<T> all = new ArrayList<>();
      while (items.hasNextValue()) {
        T item = items.nextValue();
        if (item == null || all.size() == mostItems) {
          throw new IllegalArgumentException();
        }
        all.add(item);
      }
      return all;
    } catch (IOException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
