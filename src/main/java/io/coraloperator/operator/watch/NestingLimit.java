package io.coraloperator.operator.watch;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.io.InputDecorator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.coraloperator.support.JsonLimits;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.Arrays;

/**
 * Cuts off what is nested very deeply in an API server's answer. The server stores 10,000 levels,
 * in values or in any object's managedFields, and the client cannot read them: one such object
 * would end the watch on all. Values that deep are refused anyway. A very long key would do the
 * same, so its limit is lifted.
 */
@Singleton
final class NestingLimit implements KubernetesClientObjectMapperCustomizer {
  private static final int MOST_LEVELS = 150;
  private static final JsonFactory ANY_DEPTH =
      JsonLimits.mapper(JsonLimits.builder().maxNestingDepth(Integer.MAX_VALUE)).getFactory();

  @Override
  public void customize(ObjectMapper mapper) {
    mapper
        .getFactory()
        .setStreamReadConstraints(JsonLimits.builder().build())
        .setInputDecorator(
            new InputDecorator() {
              @Override
              public InputStream decorate(IOContext context, InputStream json) throws IOException {
                return cut(json.readAllBytes());
              }

              @Override
              public InputStream decorate(IOContext context, byte[] json, int offset, int length)
                  throws IOException {
                return cut(Arrays.copyOfRange(json, offset, offset + length));
              }

              // Only text that the operator has written comes this way.
              @Override
              public Reader decorate(IOContext context, Reader json) {
                return json;
              }
            });
  }

  private static InputStream cut(byte[] json) throws IOException {
    if (!isDeep(json)) {
      return new ByteArrayInputStream(json);
    }
    var shallow = new ByteArrayOutputStream();
    try (var in = ANY_DEPTH.createParser(json);
        var out = ANY_DEPTH.createGenerator(shallow)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token.isStructStart() && in.getParsingContext().getNestingDepth() > MOST_LEVELS) {
          in.skipChildren();
          out.writeNull();
        } else {
          out.copyCurrentEventExact(in);
        }
      }
    }
    return new ByteArrayInputStream(shallow.toByteArray());
  }

  /** Several times cheaper than parsing, which every answer would pay for. */
  private static boolean isDeep(byte[] json) {
    int depth = 0;
    boolean inText = false;
    for (int at = 0; at < json.length && depth <= MOST_LEVELS; at++) {
      switch (json[at]) {
        case '\\' -> at++;
        case '"' -> inText = !inText;
        case '{', '[' -> depth += inText ? 0 : 1;
        case '}', ']' -> depth -= inText ? 0 : 1;
        default -> {}
      }
    }
    return depth > MOST_LEVELS;
  }
}
