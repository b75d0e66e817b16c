package io.coraloperator.helm.values;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Helm values, which of them may be shown to people, and the files that give them to helm. */
public final class Values {
  private static final String DESCRIPTION = "Set by coral-operator. Hidden values: ";
  static final int MOST_NAME_MEBIBYTES = 4;

  private final ObjectNode tree;

  /** Whether the value at a path is secret. */
  private final Predicate<List<String>> secret;

  private final List<Supplier<String>> files;

  private Values(ObjectNode tree, Predicate<List<String>> secret, List<Supplier<String>> files) {
    this.tree = tree;
    this.secret = secret;
    this.files = files;
  }

  private Values(ObjectNode tree, Predicate<List<String>> secret) {
    this(tree, secret, List.of(() -> Yaml.write(tree)));
  }

  public static Values of(ObjectNode tree) {
    return new Values(tree, _ -> false);
  }

  /** Values that are never shown. */
  public static Values secret(ObjectNode tree, Redactor redactor) {
    hide(tree, redactor);
    return new Values(tree, _ -> true);
  }

  /** A revision's values. Unless the operator wrote down which are secret, any text may be. */
  public static Values recorded(ObjectNode tree, String description) {
    requireNameable(
        tree, 3 * MOST_NAME_MEBIBYTES, "Helm's record of the release", Reason.HELM_FAILED);
    Set<String> hidden = Set.copyOf(List.of(description.split(" ", -1)));
    return new Values(
        tree,
        path ->
            namesSecrets(description)
                ? hidden.contains(mark(path))
                : !cannotBeSecret(at(tree, path)));
  }

  /** For a value whose origin is unknown: a switch, a count or a port, or nothing at all. */
  public static boolean cannotBeSecret(JsonNode value) {
    return value.isBoolean()
        || (value.isContainerNode() && value.isEmpty())
        || (value.isNumber() && Math.abs(value.asDouble()) <= 99_999);
  }

  /** Whether a revision with this description lists its secret values. */
  public static boolean namesSecrets(String description) {
    return description.startsWith(DESCRIPTION);
  }

  /** The same values, which helm is to read from this text. */
  Values from(String file) {
    return new Values(tree, secret, List.of(() -> file));
  }

  /** Helm's merge: mappings join, and anything else is replaced. */
  public Values overlay(Values upper) {
    return join(List.of(this, upper));
  }

  /** Each over those before it. */
  static Values join(List<Values> layers) {
    ObjectNode joined = Yaml.JSON.createObjectNode();
    layers.forEach(layer -> merge(joined, layer.tree));
    return new Values(
        joined,
        path ->
            layers.reversed().stream()
                .filter(layer -> !at(layer.tree, path).isMissingNode())
                .findFirst()
                .filter(layer -> layer.secret.test(path))
                .isPresent(),
        layers.stream().flatMap(layer -> layer.files.stream()).toList());
  }

  /** With another value for a key at the top, which is as secret as the old one. */
  public Values with(String key, JsonNode value) {
    return overlay(new Values(Yaml.JSON.createObjectNode().set(key, value), secret));
  }

  public ObjectNode tree() {
    return tree;
  }

  /** For helm's --values, in order. A user's file is given as it was written. */
  public List<String> files() {
    return files.stream().map(Supplier::get).toList();
  }

  public JsonNode at(List<String> path) {
    return at(tree, path);
  }

  /** Whether this path is set, or something above it is set to other than a mapping. */
  public boolean covers(List<String> path) {
    JsonNode node = tree;
    for (String key : path) {
      if (!node.isObject()) {
        break;
      }
      node = node.path(key);
    }
    return !node.isMissingNode();
  }

  /** The path of every value that is not itself a mapping. */
  public Set<List<String>> paths() {
    return paths(node -> !node.isObject());
  }

  /** The same, with the empty mappings. */
  Set<List<String>> leaves() {
    return tree.isEmpty() ? Set.of() : paths(node -> !node.isObject() || node.isEmpty());
  }

  /** A copy that lacks these paths. */
  public Values without(List<List<String>> paths) {
    ObjectNode rest = tree.deepCopy();
    paths.forEach(path -> Fields.remove(rest, path));
    return new Values(rest, secret);
  }

  public boolean isSecret(List<String> path) {
    return secret.test(path);
  }

  public static String name(List<String> path) {
    return path.stream()
        .map(key -> key.contains(".") ? "[\"" + key + "\"]" : "." + key)
        .collect(joining())
        .replaceFirst("^\\.", "");
  }

  /**
   * What an upgrade to these values would change.
   *
   * @param exact whether an empty mapping that only the old values have counts. Adoption does not
   *     ask that those be declared
   */
  public List<FieldChange> changesFrom(Values before, boolean exact) {
    Stream<List<String>> values =
        Stream.concat(paths().stream(), before.paths().stream())
            .distinct()
            .filter(path -> !at(path).equals(Values::compare, before.at(path)));
    Stream<List<String>> mappings =
        Stream.concat(
            emptyMappingsNotIn(before), exact ? before.emptyMappingsNotIn(this) : Stream.empty());
    return Stream.concat(values, mappings)
        .map(
            path ->
                new FieldChange(
                    "values." + name(path),
                    before.shown(path, secret.test(path) && covers(path)),
                    shown(path, false)))
        .toList();
  }

  /** Kept in Helm's record, so that a later plan knows which old values it may show. */
  public String description() {
    return DESCRIPTION
        + paths().stream().filter(secret).map(Values::mark).sorted().collect(joining(" "));
  }

  public void hideSecrets(Redactor redactor) {
    paths().stream().filter(secret).forEach(path -> hide(at(path), redactor));
  }

  /** Each value's path repeats the keys above it, so long keys multiply as aliases do. */
  static void requireNameable(ObjectNode tree, int mebibytes, String where, Reason reason) {
    if (nameLength(tree, 0) > (long) mebibytes << 20) {
      throw new Problem(
          reason,
          "%s passes the limit of %d MiB for the full paths of all values. Use shorter keys, or fewer levels."
              .formatted(where, mebibytes));
    }
  }

  static long nameLength(JsonNode node, long above) {
    return node.isObject()
        ? node.propertyStream()
            .mapToLong(entry -> nameLength(entry.getValue(), above + entry.getKey().length() + 1))
            .sum()
        : above;
  }

  private Stream<List<String>> emptyMappingsNotIn(Values other) {
    return paths(node -> node.isObject() && node.isEmpty()).stream()
        .filter(path -> other.at(path).isMissingNode());
  }

  private Set<List<String>> paths(Predicate<JsonNode> wanted) {
    Set<List<String>> paths = new LinkedHashSet<>();
    collect(tree, List.of(), wanted, paths);
    return paths;
  }

  private static String mark(List<String> path) {
    return Text.fingerprint(name(path), 6);
  }

  private @Nullable String shown(List<String> path, boolean hideAnyway) {
    JsonNode value = at(path);
    if (value.isMissingNode()) {
      return null;
    }
    if (value.isObject() ? !value.isEmpty() : hideAnyway || secret.test(path)) {
      return FieldChange.HIDDEN;
    }
    return value.isTextual() ? value.asText() : value.toString();
  }

  /** Helm keeps every number as a float. */
  static int compare(JsonNode a, JsonNode b) {
    return ((a.isNumber() && b.isNumber()) ? a.asDouble() == b.asDouble() : a.equals(b)) ? 0 : 1;
  }

  private static JsonNode at(JsonNode tree, List<String> path) {
    JsonNode node = tree;
    for (String key : path) {
      node = node.path(key);
    }
    return node;
  }

  private static void collect(
      JsonNode node, List<String> path, Predicate<JsonNode> wanted, Set<List<String>> paths) {
    if (wanted.test(node)) {
      paths.add(path);
    }
    node.forEachEntry(
        (key, child) ->
            collect(child, Stream.concat(path.stream(), Stream.of(key)).toList(), wanted, paths));
  }

  private static void merge(ObjectNode lower, ObjectNode upper) {
    upper.forEachEntry(
        (key, value) -> {
          if (value instanceof ObjectNode mapping
              && lower.get(key) instanceof ObjectNode existing) {
            merge(existing, mapping);
          } else {
            lower.set(key, value.deepCopy());
          }
        });
  }

  static void hide(JsonNode node, Redactor redactor) {
    if (node.isTextual() || node.isNumber()) {
      redactor.hide(node.asText());
    }
    node.forEach(child -> hide(child, redactor));
  }
}
