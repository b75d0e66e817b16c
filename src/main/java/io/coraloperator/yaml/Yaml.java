package io.coraloperator.yaml;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.representer.Representer;

/** YAML as helm and kubectl read it: version 1.1, with anchors and merges. */
public final class Yaml {
  public static final ObjectMapper JSON = new ObjectMapper();

  /** Below this, a text with no anchor cannot expand to much, and is not parsed twice. */
  private static final int SMALL_TEXT = 32 << 10;

  public static final int MOST_LEVELS = 100;

  private Yaml() {}

  /** The first document. */
  public static JsonNode parse(String text, String source, Reason reason) {
    return documents(text, source, reason).stream().findFirst().orElse(MissingNode.getInstance());
  }

  /**
   * Every document that is not empty. An error gives the place but never the text, which may be
   * secret.
   */
  public static List<JsonNode> documents(String text, String source, Reason reason) {
    var allowance = new Allowance(1_000_000, 32, "for one file", reason);
    if (text.length() > SMALL_TEXT || text.contains("&")) {
      return documents(text, source, allowance);
    }
    allowance.spend(text.length() / 16, text.length(), source);
    return load(text, source, reason, _ -> {});
  }

  /** The same, as one of several texts that share an allowance. */
  public static List<JsonNode> documents(String text, String source, Allowance allowance) {
    return load(text, source, allowance.reason, events -> allowance.spend(events, source));
  }

  private static List<JsonNode> load(
      String text, String source, Reason reason, Consumer<Iterable<Event>> check) {
    var limits = new LoaderOptions();
    limits.setCodePointLimit(32 << 20);
    limits.setMaxAliasesForCollections(1000);
    limits.setNestingDepthLimit(MOST_LEVELS);
    var dumper = new DumperOptions();
    var yaml =
        new org.yaml.snakeyaml.Yaml(
            new GoScalars.Values(limits),
            new Representer(dumper),
            dumper,
            limits,
            new GoScalars.Types());
    try {
      List<JsonNode> documents = new ArrayList<>();
      // YAML forbids the tabs that JSON may be indented with.
      String spaced =
          text.stripLeading().startsWith("{") ? text.replaceAll("(?m)^\\t+", " ") : text;
      check.accept(yaml.parse(new StringReader(spaced)));
      for (Object document : yaml.loadAll(spaced)) {
        if (document != null) {
          documents.add(tree(document, 0));
        }
      }
      return documents;
    } catch (MarkedYAMLException e) {
      throw new Problem(
          reason,
          "%s is not valid YAML at line %d, column %d. Correct it there."
              .formatted(
                  source, e.getProblemMark().getLine() + 1, e.getProblemMark().getColumn() + 1));
    } catch (YAMLException | IllegalArgumentException | ClassCastException e) {
      throw new Problem(
          reason,
          "%s is not YAML in UTF-8, or passes the limit of 1000 aliases or 100 levels. Correct it."
              .formatted(source));
    }
  }

  /** Every text is quoted, so it is read back as the same text. */
  public static String write(JsonNode tree) {
    var options = new DumperOptions();
    options.setDefaultScalarStyle(DumperOptions.ScalarStyle.DOUBLE_QUOTED);
    options.setSplitLines(false);
    options.setAllowUnicode(false);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    try {
      return new org.yaml.snakeyaml.Yaml(options).dump(JSON.treeToValue(tree, Object.class));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode tree(@Nullable Object value, int depth) {
    if (depth > MOST_LEVELS) {
      throw new IllegalArgumentException();
    }
    return switch (value) {
      case null -> JSON.nullNode();
      case Map<?, ?> map -> {
        ObjectNode object = JSON.createObjectNode();
        map.forEach((key, entry) -> object.set(String.valueOf(key), tree(entry, depth + 1)));
        yield object;
      }
      case List<?> list ->
          JSON.createArrayNode().addAll(list.stream().map(item -> tree(item, depth + 1)).toList());
      case String text -> JSON.getNodeFactory().textNode(text);
      default -> JSON.valueToTree(value);
    };
  }
}
