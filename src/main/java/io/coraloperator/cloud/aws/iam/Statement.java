package io.coraloperator.cloud.aws.iam;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Lazy;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One statement of an IAM policy. It keeps its JSON, so that another's is written back whole. */
public final class Statement {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final ObjectNode json;
  private final Lazy<List<Grant>> grants = new Lazy<>(this::readGrants);

  Statement(ObjectNode json) {
    this.json = json;
  }

  public static Statement allow(String... actions) {
    return new Statement(JSON.objectNode().put("Effect", "Allow").set("Action", values(actions)));
  }

  public Statement named(String sid) {
    return edited(copy -> copy.put("Sid", sid));
  }

  public Statement on(String... resources) {
    return edited(copy -> copy.set("Resource", values(resources)));
  }

  public Statement to(String principalType, String principal) {
    return edited(copy -> copy.putObject("Principal").put(principalType, principal));
  }

  public Statement when(String operator, String key, String... values) {
    return edited(
        copy ->
            copy.withObjectProperty("Condition")
                .withObjectProperty(operator)
                .set(key, values(values)));
  }

  ObjectNode json() {
    return json.deepCopy();
  }

  String sid() {
    return json.path("Sid").asText();
  }

  Statement unnamed() {
    return edited(copy -> copy.remove("Sid"));
  }

  Stream<Grant> grants() {
    return grants.get().stream();
  }

  /** This statement without each action that has such a grant; empty if no action is left. */
  Optional<Statement> without(Predicate<Grant> unwanted) {
    Set<String> gone = grants().filter(unwanted).map(Grant::action).collect(Collectors.toSet());
    List<String> kept = texts("Action").filter(action -> !gone.contains(action)).toList();
    if (kept.size() == texts("Action").count()) {
      return Optional.of(this);
    }
    return kept.isEmpty()
        ? Optional.empty()
        : Optional.of(edited(copy -> copy.set("Action", values(kept.toArray(String[]::new)))));
  }

  private List<Grant> readGrants() {
    String effect = json.path("Effect").asText();
    String conditions = conditions();
    List<String> targets =
        Stream.of("Resource", "NotResource", "Principal", "NotPrincipal")
            .flatMap(key -> targets(json.path(key)).map(target -> key + " " + target))
            .toList();
    return Stream.concat(texts("Action"), texts("NotAction").map(action -> "all but " + action))
        .flatMap(
            action -> targets.stream().map(target -> new Grant(effect, action, target, conditions)))
        .toList();
  }

  private String conditions() {
    return json.path("Condition")
        .propertyStream()
        .flatMap(
            operator ->
                operator
                    .getValue()
                    .propertyStream()
                    .map(test -> condition(operator.getKey(), test.getKey(), test.getValue())))
        .sorted()
        .collect(joining(" and "));
  }

  /** IAM ignores the case of condition keys, but not of their values. */
  private static String condition(String operator, String key, JsonNode tested) {
    JsonNode sorted = values(texts(tested).distinct().sorted().toArray(String[]::new));
    return key.toLowerCase(Locale.ROOT) + " " + operator + " " + sorted;
  }

  private static Stream<String> targets(JsonNode node) {
    return node.isObject()
        ? node.propertyStream()
            .flatMap(type -> texts(type.getValue()).map(id -> type.getKey() + " " + id))
        : texts(node);
  }

  private Stream<String> texts(String key) {
    return texts(json.path(key));
  }

  private static Stream<String> texts(JsonNode node) {
    return oneOrMany(node).map(JsonNode::asText);
  }

  static Stream<JsonNode> oneOrMany(JsonNode node) {
    return node.isArray() || node.isMissingNode() ? node.valueStream() : Stream.of(node);
  }

  private static JsonNode values(String... values) {
    return values.length == 1
        ? JSON.textNode(values[0])
        : JSON.arrayNode().addAll(Stream.of(values).map(JSON::textNode).toList());
  }

  private Statement edited(Consumer<ObjectNode> edit) {
    ObjectNode copy = json();
    edit.accept(copy);
    return new Statement(copy);
  }
}
