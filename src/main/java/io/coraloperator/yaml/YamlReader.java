package io.coraloperator.yaml;

import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.constructor.AbstractConstruct;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Sets SnakeYAML up to type only the scalars on which all readers agree. See {@link BareWord}. */
final class YamlReader {
  private static final Tag BARE = new Tag("!bare");
  private static final Set<Tag> AGREED = Set.of(Tag.BOOL, Tag.NULL, Tag.MERGE);
  private static final Pattern NUMBER =
      Pattern.compile("0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]{0,6})[.][0-9]{0,7}[1-9]");

  private YamlReader() {}

  static org.yaml.snakeyaml.Yaml create() {
    return create(new LoaderOptions());
  }

  static org.yaml.snakeyaml.Yaml refusingRepeatedKeys() {
    var limits = new LoaderOptions();
    limits.setAllowDuplicateKeys(false);
    return create(limits);
  }

  private static org.yaml.snakeyaml.Yaml create(LoaderOptions limits) {
    limits.setCodePointLimit(32 << 20);
    limits.setWarnOnDuplicateKeys(false);
    limits.setMaxAliasesForCollections(1000);
    limits.setNestingDepthLimit(Yaml.MOST_LEVELS);
    var dumper = new DumperOptions();
    return new org.yaml.snakeyaml.Yaml(
        new Words(limits), new Representer(dumper), dumper, limits, new Types());
  }

  private static final class Types extends Resolver {
    @Override
    public Tag resolve(NodeId kind, String value, boolean implicit) {
      Tag tag = super.resolve(kind, value, implicit);
      return kind != NodeId.scalar
              || !implicit
              || AGREED.contains(tag)
              || (!tag.equals(Tag.STR) && NUMBER.matcher(value).matches())
          ? tag
          : BARE;
    }
  }

  private static final class Words extends SafeConstructor {
    Words(LoaderOptions limits) {
      super(limits);
      yamlConstructors.put(
          BARE,
          new AbstractConstruct() {
            @Override
            public Object construct(Node node) {
              return new BareWord(((ScalarNode) node).getValue());
            }
          });
    }
  }
}
