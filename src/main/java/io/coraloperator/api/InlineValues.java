package io.coraloperator.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.support.JsonLimits;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/**
 * A free-form object in a spec. It is kept as text, because every resource stays in a cache and a
 * tree can take thirty times the memory.
 *
 * @param nodes how many keys and values it has
 * @param levels how deeply they are nested
 */
@JsonDeserialize(using = InlineValues.Reader.class)
@JsonSerialize(using = InlineValues.Writer.class)
public record InlineValues(String json, int nodes, int levels) {
  private static final ObjectMapper JSON = JsonLimits.mapper();

  /** Measures the object at which the parser stands, without building it. */
  public static InlineValues read(JsonParser from) throws IOException {
    var text = new StringWriter();
    int nodes = 0;
    int levels = 0;
    try (JsonGenerator to = JSON.createGenerator(text)) {
      do {
        to.copyCurrentEvent(from);
        nodes += from.currentToken().isStructEnd() ? 0 : 1;
        levels = Math.max(levels, to.getOutputContext().getNestingDepth());
      } while (!to.getOutputContext().inRoot() && from.nextToken() != null);
    }
    return new InlineValues(text.toString(), nodes, levels);
  }

  public static InlineValues of(ObjectNode tree) {
    return JSON.convertValue(tree, InlineValues.class);
  }

  public ObjectNode parse() {
    try {
      return JSON.readValue(json, ObjectNode.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static final class Reader extends JsonDeserializer<InlineValues> {
    @Override
    public InlineValues deserialize(JsonParser from, DeserializationContext context)
        throws IOException {
      return read(from);
    }
  }

  static final class Writer extends JsonSerializer<InlineValues> {
    @Override
    public void serialize(InlineValues values, JsonGenerator to, SerializerProvider provider)
        throws IOException {
      try (JsonParser from = JSON.createParser(values.json())) {
        from.nextToken();
        to.copyCurrentStructure(from);
      }
    }
  }
}
