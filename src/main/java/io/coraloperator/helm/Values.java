package io.coraloperator.helm;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.ValuesSource;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Allowance;
import io.coraloperator.yaml.Yaml;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Helm values, and which of them may be shown to people. */
public final class Values {
  private static final String DESCRIPTION = "Set by coral-operator. Hidden values: ";
  private static final int MOST_NAME_MEBIBYTES = 4;

  private final ObjectNode tree;

  /** Whether the value at a path is secret. */
  private final Predicate<List<String>> secret;

  private Values(ObjectNode tree, Predicate<List<String>> secret) {
    this.tree = tree;
    this.secret = secret;
  }

  public static Values of(ObjectNode tree) {
    return new Values(tree, _ -> false);
  }

  /** The user's values: each source in order, then those in the manifest. */
  public static Values declared(
      List<ValuesSource> sources,
      @Nullable InlineValues inline,
      String namespace,
      RunContext context) {
    Allowance allowance = allowance();
    ObjectNode tree = Yaml.JSON.createObjectNode();
    // The same shape, with whether each value came from a Secret.
    ObjectNode origins = Yaml.JSON.createObjectNode();
    for (ValuesSource source : sources) {
      boolean fromSecret = source.kind() == ValuesSource.Kind.SECRET;
      String text =
          fromSecret
              ? context.secret(namespace, source.name()).document(source.key())
              : context.configMapValue(namespace, source.name(), source.key());
      String where =
          "The key %s of %s %s/%s"
              .formatted(
                  source.key(), fromSecret ? "Secret" : "ConfigMap", namespace, source.name());
      for (JsonNode document : Yaml.documents(text, where, allowance)) {
        if (!(document instanceof ObjectNode mapping)) {
          throw new Problem(
              Reason.INVALID_VALUES,
              where + " must hold a YAML mapping of Helm values, like a values.yaml file.");
        }
        merge(tree, mapping);
        if (fromSecret) {
          hide(mapping, context.redactor());
        }
        merge(origins, blanked(mapping, fromSecret));
      }
      requireNameable(tree, MOST_NAME_MEBIBYTES, where, Reason.INVALID_VALUES);
    }
    var values =
        new Values(tree, path -> at(origins, path).asBoolean(at(origins, path).isObject()));
    Values all =
        inline == null ? values : values.overlay(inline(inline, "The field values", allowance));
    // Comparing and writing them takes about as much again as reading did.
    MemoryBudget.reserve(
        all.paths().size() * (long) MemoryBudget.PER_NODE + 2 * nameLength(all.tree, 0),
        "The set of values",
        Reason.INVALID_VALUES);
    return all;
  }

  /** A free-form field of a spec, within the same limits. */
  public static Values inline(InlineValues inline, String field) {
    return inline(inline, field, allowance());
  }

  private static Values inline(InlineValues inline, String field, Allowance allowance) {
    if (inline.levels() > Yaml.MOST_LEVELS) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "%s passes the limit of %d levels. Nest it less deeply."
              .formatted(field, Yaml.MOST_LEVELS));
    }
    allowance.spend(inline.nodes(), inline.json().length(), field);
    ObjectNode tree = inline.parse();
    requireNameable(tree, MOST_NAME_MEBIBYTES, field, Reason.INVALID_VALUES);
    return of(tree);
  }

  /** Far above real use: Helm's record holds the values, and must fit 1 MiB when packed. */
  private static Allowance allowance() {
    return new Allowance(
        200_000, 4, "for all of a resource's values together", Reason.INVALID_VALUES);
  }

  /** Each value's path repeats the keys above it, so long keys multiply as aliases do. */
  private static void requireNameable(ObjectNode tree, int mebibytes, String where, Reason reason) {
    if (nameLength(tree, 0) > (long) mebibytes << 20) {
      throw new Problem(
          reason,
          "%s passes the limit of %d MiB for the full paths of all values. Use shorter keys, or fewer levels."
              .formatted(where, mebibytes));
    }
  }

  private static long nameLength(JsonNode node, long above) {
    return node.isObject()
        ? node.propertyStream()
            .mapToLong(entry -> nameLength(entry.getValue(), above + entry.getKey().length() + 1))
            .sum()
        : above;
  }

  /** The mapping with this flag in place of each value. */
  private static ObjectNode blanked(ObjectNode mapping, boolean flag) {
    ObjectNode flags = Yaml.JSON.createObjectNode();
    mapping.forEachEntry(
        (key, value) ->
            flags.set(
                key,
                value instanceof ObjectNode inner
                    ? blanked(inner, flag)
                    : BooleanNode.valueOf(flag)));
    return flags;
  }

  /** Values that are never shown. */
  public static Values secret(ObjectNode tree, Redactor redactor) {
    hide(tree, redactor);
    return new Values(tree, _ -> true);
  }

  /** A revision's values. Unless the operator wrote down which are secret, any text may be. */
  static Values recorded(ObjectNode tree, String description) {
    requireNameable(
        tree, 3 * MOST_NAME_MEBIBYTES, "Helm's record of the release", Reason.HELM_FAILED);
    Set<String> hidden = Set.copyOf(List.of(description.split(" ", -1)));
    return new Values(
        tree,
        path ->
            description.startsWith(DESCRIPTION)
                ? hidden.contains(mark(path))
                : !at(tree, path).isBoolean() && at(tree, path).asLong(Long.MAX_VALUE) > 99_999);
  }

  /** Helm's merge: mappings join, and anything else is replaced. */
  public Values overlay(Values upper) {
    return new Values(
        merge(tree.deepCopy(), upper.tree),
        path -> at(upper.tree, path).isMissingNode() ? secret.test(path) : upper.secret.test(path));
  }

  public ObjectNode tree() {
    return tree;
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
    Set<List<String>> paths = new LinkedHashSet<>();
    collect(tree, List.of(), paths);
    return paths;
  }

  public static String name(List<String> path) {
    return path.stream()
        .map(key -> key.contains(".") ? "[\"" + key + "\"]" : "." + key)
        .collect(joining())
        .replaceFirst("^\\.", "");
  }

  List<FieldChange> changesFrom(Values before) {
    return Stream.concat(paths().stream(), before.paths().stream())
        .distinct()
        .filter(path -> !at(tree, path).equals(Values::compare, at(before.tree, path)))
        .map(
            path ->
                new FieldChange(
                    "values." + name(path),
                    before.shown(path, secret.test(path) && covers(path)),
                    shown(path, false)))
        .toList();
  }

  /** Kept in Helm's record, so that a later plan knows which old values it may show. */
  String description() {
    return DESCRIPTION + paths().stream().filter(secret).map(Values::mark).collect(joining(" "));
  }

  private static String mark(List<String> path) {
    return Text.fingerprint(name(path), 6);
  }

  private @Nullable String shown(List<String> path, boolean hideAnyway) {
    JsonNode value = at(tree, path);
    if (value.isMissingNode()) {
      return null;
    }
    if (hideAnyway || value.isObject() || secret.test(path)) {
      return FieldChange.HIDDEN;
    }
    return value.isTextual() ? value.asText() : value.toString();
  }

  /** Helm keeps every number as a float. */
  private static int compare(JsonNode a, JsonNode b) {
    return a.isNumber() && b.isNumber()
        ? Double.compare(a.asDouble(), b.asDouble())
        : a.equals(b) ? 0 : 1;
  }

  private static JsonNode at(JsonNode tree, List<String> path) {
    JsonNode node = tree;
    for (String key : path) {
      node = node.path(key);
    }
    return node;
  }

  private static void collect(JsonNode node, List<String> path, Set<List<String>> paths) {
    if (node.isObject()) {
      node.forEachEntry(
          (key, child) ->
              collect(child, Stream.concat(path.stream(), Stream.of(key)).toList(), paths));
    } else {
      paths.add(path);
    }
  }

  @CanIgnoreReturnValue
  private static ObjectNode merge(ObjectNode lower, ObjectNode upper) {
    upper.forEachEntry(
        (key, value) -> {
          if (value instanceof ObjectNode mapping
              && lower.get(key) instanceof ObjectNode existing) {
            merge(existing, mapping);
          } else {
            lower.set(key, value.deepCopy());
          }
        });
    return lower;
  }

  private static void hide(JsonNode node, Redactor redactor) {
    if (node.isTextual() || node.isNumber()) {
      redactor.hide(node.asText());
    }
    node.forEach(child -> hide(child, redactor));
  }
}
