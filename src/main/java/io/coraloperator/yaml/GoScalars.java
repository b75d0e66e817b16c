package io.coraloperator.yaml;

import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Where the YAML reader of helm and kubectl differs from SnakeYAML on a bare word. */
final class GoScalars {
  private GoScalars() {}

  /** No dates or base 60, but y, n and 0o17. */
  static class Types extends Resolver {
    Types() {
      addImplicitResolver(Tag.BOOL, Pattern.compile("[yYnN]"), "yYnN");
      addImplicitResolver(Tag.INT, Pattern.compile("[-+]?0o[0-7]+"), "-+0");
    }

    @Override
    public Tag resolve(NodeId kind, String value, boolean implicit) {
      Tag tag = super.resolve(kind, value, implicit);
      boolean base60 = (tag.equals(Tag.INT) || tag.equals(Tag.FLOAT)) && value.contains(":");
      return base60 || tag.equals(Tag.TIMESTAMP) ? Tag.STR : tag;
    }
  }

  /** Respells those words for SnakeYAML. */
  static final class Values extends SafeConstructor {
    Values(LoaderOptions limits) {
      super(limits);
    }

    @Override
    protected String constructScalar(ScalarNode node) {
      String word = node.getValue();
      if (node.getTag().equals(Tag.BOOL) && word.length() == 1) {
        return Boolean.toString(word.equalsIgnoreCase("y"));
      }
      return node.getTag().equals(Tag.INT) ? word.replace("0o", "0") : word;
    }
  }
}
