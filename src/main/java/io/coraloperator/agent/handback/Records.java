package io.coraloperator.agent.handback;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.coraloperator.coral.VendorNames;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Reads the notes that the agent leaves. Anyone can edit them, so none is trusted to parse. */
final class Records {
  static final String GROUP = VendorNames.GROUP;

  /** The start of every label, annotation and taint of Coral's. */
  static final String PREFIX = GROUP + "/";

  static final String AGENT_NAMESPACE = VendorNames.AGENT;

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Records() {}

  /** A missing node if the text is not JSON. */
  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException unreadable) {
      return MissingNode.getInstance();
    }
  }

  static JsonNode tree(Object value) {
    return JSON.valueToTree(value);
  }

  /** A whole number that is not negative. */
  static Optional<Integer> count(JsonNode value) {
    return value.isInt() && value.intValue() >= 0
        ? Optional.of(value.intValue())
        : Optional.empty();
  }

  static Optional<Integer> count(String text) {
    return count(json(text));
  }

  static Optional<Instant> time(String text) {
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(Instant.parse(text));
    } catch (DateTimeParseException unreadable) {
      return Optional.empty();
    }
  }

  /** An autoscaler's bounds. It may have had no minimum. */
  record Bounds(Optional<Integer> min, int max) {
    /** Empty unless an autoscaler could have had them. */
    static Optional<Bounds> read(JsonNode record, String minKey, String maxKey) {
      Optional<Integer> min = count(record.path(minKey));
      return count(record.path(maxKey))
          .filter(max -> max >= Math.max(1, min.orElse(0)))
          .filter(_ -> min.isPresent() || !record.hasNonNull(minKey))
          .map(max -> new Bounds(min, max));
    }
  }
}
