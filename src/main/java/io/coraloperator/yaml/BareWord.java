package io.coraloperator.yaml;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.regex.Pattern;

/**
 * A scalar that had no quotes, such as 0644, y or 1e3. YAML readers disagree on what these are, so
 * here it is text, and it is written back without quotes for the final reader to decide.
 */
final class BareWord extends TextNode {
  private static final long serialVersionUID = 1;

  /** Starts a key that had no quotes and may not be text. No real key holds this character. */
  static final String KEY_MARK = "\0";

  private static final Pattern DOUBTFUL_KEY =
      Pattern.compile("[yYnN]|[-+]?[.]?[0-9][0-9_.eE+-]*|0[xob][0-9a-fA-F]+");

  BareWord(String word) {
    super(word);
  }

  String asKey() {
    return DOUBTFUL_KEY.matcher(asText()).matches() ? KEY_MARK + asText() : asText();
  }
}
