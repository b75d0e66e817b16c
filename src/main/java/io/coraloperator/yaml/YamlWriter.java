package io.coraloperator.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.emitter.Emitter;
import org.yaml.snakeyaml.events.DocumentEndEvent;
import org.yaml.snakeyaml.events.DocumentStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ImplicitTuple;
import org.yaml.snakeyaml.events.MappingEndEvent;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.events.SequenceEndEvent;
import org.yaml.snakeyaml.events.SequenceStartEvent;
import org.yaml.snakeyaml.events.StreamEndEvent;
import org.yaml.snakeyaml.events.StreamStartEvent;

/** Writes a tree so that each text is read back as text, and each {@link BareWord} as it came. */
final class YamlWriter {
  private static final Pattern PLAINLY_TEXT =
      Pattern.compile(
          "(?i)(?!(y|n|yes|no|on|off|true|false|null)$)([a-z/][-\\w./:@]*|[0-9]+[.][0-9]+[.][-\\w.]+)(?<!:)");

  private final Emitter emitter;

  private final boolean forPeople;

  private YamlWriter(Emitter emitter, boolean forPeople) {
    this.emitter = emitter;
    this.forPeople = forPeople;
  }

  /** {@code forPeople} leaves out the quotes that no reader needs. */
  static String write(JsonNode tree, boolean forPeople) {
    var options = new DumperOptions();
    options.setSplitLines(false);
    options.setAllowUnicode(false);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    var text = new StringWriter();
    var writer = new YamlWriter(new Emitter(text, options), forPeople);
    writer.emit(new StreamStartEvent(null, null));
    writer.emit(new DocumentStartEvent(null, null, false, null, null));
    writer.node(tree);
    writer.emit(new DocumentEndEvent(null, null, false));
    writer.emit(new StreamEndEvent(null, null));
    return text.toString();
  }

  private void node(JsonNode node) {
    if (node.isObject()) {
      emit(new MappingStartEvent(null, null, true, null, null, FlowStyle.BLOCK));
      node.forEachEntry(
          (key, value) -> {
            boolean bare =
                key.startsWith(BareWord.KEY_MARK)
                    && new BareWord(key.substring(1)).asKey().equals(key);
            scalar(bare ? key.substring(1) : key, bare);
            node(value);
          });
      emit(new MappingEndEvent(null, null));
    } else if (node.isArray()) {
      emit(new SequenceStartEvent(null, null, true, null, null, FlowStyle.BLOCK));
      node.forEach(this::node);
      emit(new SequenceEndEvent(null, null));
    } else if (node.isBinary()) {
      scalar(node.asText(), false);
    } else {
      scalar(node.asText(), node instanceof BareWord || !node.isTextual());
    }
  }

  private void scalar(String word, boolean bare) {
    // The emitter would quote 0644. With a sign it does not, and the number is the same.
    String text = bare && word.matches("0[0-9_]+") ? "+" + word : word;
    emit(
        new ScalarEvent(
            null,
            null,
            new ImplicitTuple(true, true),
            text,
            null,
            null,
            bare || (forPeople && PLAINLY_TEXT.matcher(word).matches())
                ? ScalarStyle.PLAIN
                : forPeople && word.endsWith("\n")
                    ? ScalarStyle.LITERAL
                    : ScalarStyle.DOUBLE_QUOTED));
  }

  private void emit(Event event) {
    try {
      emitter.emit(event);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
