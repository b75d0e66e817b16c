package io.coraloperator.support;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Limits for reading JSON that helm or an API server has stored. They take a key of any length, and
 * Jackson's defaults do not.
 */
public final class JsonLimits {
  private JsonLimits() {}

  public static StreamReadConstraints.Builder builder() {
    return StreamReadConstraints.builder().maxNameLength(Integer.MAX_VALUE);
  }

  public static ObjectMapper mapper(StreamReadConstraints.Builder limits) {
    return new ObjectMapper(JsonFactory.builder().streamReadConstraints(limits.build()).build());
  }

  public static ObjectMapper mapper() {
    return mapper(builder());
  }
}
