package io.coraloperator.helm;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.JsonLimits;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Helm's record of a revision: JSON, packed with gzip and base64, in a Secret. */
final class RecordCodec {
  private static final ObjectMapper BOUNDED =
      JsonLimits.mapper(JsonLimits.builder().maxDocumentLength(32 << 20));

  private RecordCodec() {}

  static <T> T decode(Secret record, Class<T> type) {
    try (var json =
        new GZIPInputStream(
            new ByteArrayInputStream(
                Base64.getDecoder()
                    .decode(
                        Base64.getDecoder()
                            .decode(record.getData().getOrDefault("release", "")))))) {
      return BOUNDED.readValue(
          MemoryBudget.meteredJson(
              json, "Helm's record " + record.getMetadata().getName(), Reason.HELM_FAILED),
          type);
    } catch (IOException | IllegalArgumentException e) {
      if (e.getCause() instanceof Interruption noMemory) {
        throw noMemory;
      }
      throw new Problem(
          Reason.HELM_FAILED,
          "Helm's record %s/%s is damaged or passes the limit of 32 MiB. Restore it, or delete that Secret."
              .formatted(record.getMetadata().getNamespace(), record.getMetadata().getName()));
    }
  }

  static void encode(ObjectNode payload, Secret record) {
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(Base64.getEncoder().wrap(packed))) {
      BOUNDED.writeValue(gzip, payload);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    record.getData().put("release", Base64.getEncoder().encodeToString(packed.toByteArray()));
  }
}
