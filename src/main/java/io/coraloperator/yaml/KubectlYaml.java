package io.coraloperator.yaml;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads a file of manifests into the JSON that kubectl would send. */
public final class KubectlYaml {
  private static final Pattern WHOLE =
      Pattern.compile("([-+]?)(?:0[xX](\\p{XDigit}+)|0[oO]?([0-7]+)|0[bB]([01]+))");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?([.][0-9]+|[0-9]+([.][0-9]*)?)([eE][-+]?[0-9]{1,3})?");
  private static final int MOST_DIGITS = 18;

  private KubectlYaml() {}

  /** An error gives the place but never the text, which may be a Secret's. */
  public static List<JsonNode> documents(String text, String source) {
    return asJson(text).orElseGet(() -> asYaml(text, source));
  }

  /** For a file that people will edit. */
  public static String write(JsonNode tree) {
    return YamlWriter.write(tree, true);
  }

  /** kubectl takes JSON objects one after another, which YAML does not. */
  private static Optional<List<JsonNode>> asJson(String text) {
    if (!text.stripLeading().startsWith("{")) {
      return Optional.empty();
    }
    try (var objects =
        Yaml.JSON
            .readerFor(JsonNode.class)
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .<JsonNode>readValues(text)) {
      return Optional.of(objects.readAll());
    } catch (IOException mayBeYaml) {
      return Optional.empty();
    }
  }

  private static List<JsonNode> asYaml(String text, String source) {
    try {
      return Yaml.load(
              YamlReader.refusingRepeatedKeys(), text, source, Yaml.allowance(Reason.INVALID_SPEC))
          .stream()
          .map(KubectlYaml::resolve)
          .toList();
    } catch (MarkedYAMLException e) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s %s at line %d, column %d. Correct it there."
              .formatted(
                  source,
                  e instanceof DuplicateKeyException ? "repeats a key" : "is not valid YAML",
                  e.getProblemMark().getLine() + 1,
                  e.getProblemMark().getColumn() + 1));
    }
  }

  private static JsonNode resolve(JsonNode node) {
    if (node.isObject()) {
      ObjectNode object = Yaml.JSON.createObjectNode();
      node.forEachEntry(
          (key, value) ->
              object.set(
                  key.startsWith(BareWord.KEY_MARK) ? scalar(key.substring(1)).asText() : key,
                  resolve(value)));
      return object;
    }
    if (node.isArray()) {
      return Yaml.JSON
          .createArrayNode()
          .addAll(node.valueStream().map(KubectlYaml::resolve).toList());
    }
    return node instanceof BareWord word ? scalar(word.asText()) : node;
  }

  /** As Go's reader of YAML 1.1 has it. */
  private static JsonNode scalar(String word) {
    if (word.matches("[yYnN]")) {
      return BooleanNode.valueOf(word.equalsIgnoreCase("y"));
    }
    String digits = word.startsWith("_") ? word : word.replace("_", "");
    Matcher whole = WHOLE.matcher(digits);
    if (whole.matches()) {
      int group = whole.group(2) != null ? 2 : whole.group(3) != null ? 3 : 4;
      return number(
          new BigDecimal(
              new BigInteger(
                  whole.group(1) + whole.group(group), group == 2 ? 16 : group == 3 ? 8 : 2)));
    }
    return DECIMAL.matcher(digits).matches() && Double.isFinite(Double.parseDouble(digits))
        ? number(new BigDecimal(digits))
        : TextNode.valueOf(word);
  }

  /** Go writes 3.0 as 3. */
  private static JsonNode number(BigDecimal value) {
    BigDecimal plain = value.stripTrailingZeros();
    return plain.scale() <= 0 && plain.precision() - plain.scale() <= MOST_DIGITS
        ? LongNode.valueOf(plain.longValueExact())
        : DoubleNode.valueOf(value.doubleValue());
  }
}
