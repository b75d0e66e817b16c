package io.coraloperator.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.JsonLimits;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * Reads and writes YAML within limits. What a doubtful scalar means is left to helm or the API
 * server.
 */
public final class Yaml {
  public static final ObjectMapper JSON = JsonLimits.mapper();

  /** Below this, a text with no anchor cannot expand to much, and is not parsed twice. */
  private static final int SMALL_TEXT = 32 << 10;

  public static final int MOST_LEVELS = 100;

  /** Where helm and kubectl cut a stream into documents. */
  private static final Pattern SEPARATOR = Pattern.compile("(?m)^---[ \\t]*(#.*)?$");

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
    try {
      return load(text, source, allowance(reason));
    } catch (MarkedYAMLException e) {
      throw new Problem(
          reason,
          "%s is not valid YAML at line %d, column %d. Correct it there."
              .formatted(
                  source, e.getProblemMark().getLine() + 1, e.getProblemMark().getColumn() + 1));
    }
  }

  /**
   * The same for a text that another program has accepted. That reads each document that this
   * reader cannot.
   */
  public static List<JsonNode> documents(
      String text, String source, Reason reason, Function<String, JsonNode> otherReader) {
    try {
      return load(text, source, allowance(reason));
    } catch (MarkedYAMLException inSomeDocument) {
      Allowance allowance = allowance(reason);
      List<JsonNode> documents = new ArrayList<>();
      for (String document : split(text)) {
        try {
          documents.addAll(load(document, source, allowance));
        } catch (MarkedYAMLException inThisOne) {
          documents.add(otherReader.apply(document));
        }
      }
      return documents;
    }
  }

  /** The text of each document. */
  public static List<String> split(String text) {
    return List.of(SEPARATOR.split(text, -1));
  }

  /** Refuses aliases that expand past the allowance, before another program reads them. */
  public static void limitAliases(String text, String source, Allowance allowance) {
    try {
      if (text.contains("&")) {
        allowance.count(YamlReader.create().parse(new StringReader(text)), source);
      }
    } catch (YAMLException leftToThatProgram) {
      // It has its own idea of what is valid, and runs within its own limits.
    }
  }

  public static String write(JsonNode tree) {
    return YamlWriter.write(tree, false);
  }

  static Allowance allowance(Reason reason) {
    return new Allowance(1_000_000, 32, "for one file", reason);
  }

  private static List<JsonNode> load(String text, String source, Allowance allowance) {
    return load(YamlReader.create(), text, source, allowance);
  }

  static List<JsonNode> load(
      org.yaml.snakeyaml.Yaml yaml, String text, String source, Allowance allowance) {
    // YAML forbids the tabs that JSON may be indented with.
    String spaced = text.stripLeading().startsWith("{") ? text.replaceAll("(?m)^\\t+", " ") : text;
    try {
      if (text.length() > SMALL_TEXT || text.contains("&")) {
        allowance.spend(yaml.parse(new StringReader(spaced)), source);
      } else {
        allowance.spend(text.length() / 16, text.length(), source);
      }
      List<JsonNode> documents = new ArrayList<>();
      for (Object document : yaml.loadAll(spaced)) {
        if (document != null) {
          documents.add(tree(document, 0));
        }
      }
      return documents;
    } catch (MarkedYAMLException atAPlace) {
      throw atAPlace;
    } catch (YAMLException | IllegalArgumentException | ClassCastException e) {
      throw new Problem(
          allowance.reason,
          "%s is not YAML in UTF-8, or passes the limit of 1000 aliases or 100 levels. Correct it."
              .formatted(source));
    }
  }

  private static JsonNode tree(@Nullable Object value, int depth) {
    if (depth > MOST_LEVELS) {
      throw new IllegalArgumentException();
    }
    return switch (value) {
      case null -> JSON.nullNode();
      case BareWord word -> word;
      case Map<?, ?> map -> {
        ObjectNode object = JSON.createObjectNode();
        map.forEach(
            (key, entry) ->
                object.set(
                    key instanceof BareWord word ? word.asKey() : String.valueOf(key),
                    tree(entry, depth + 1)));
        yield object;
      }
      case List<?> list ->
          JSON.createArrayNode().addAll(list.stream().map(item -> tree(item, depth + 1)).toList());
      case String text -> JSON.getNodeFactory().textNode(text);
      default -> JSON.valueToTree(value);
    };
  }
}
