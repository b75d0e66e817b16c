package io.coraloperator.cloud.aws.iam;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PolicyDocumentTest {

  @Property(seed = "1", tries = 200)
  void layoutMakesNoDifference(@ForAll("documents") PolicyDocument document, @ForAll long seed) {
    JsonNode reshaped = reshape("", Json.parse(document.toJson()), new Random(seed));

    assertThat(PolicyDocument.parse(reshaped.toString()).meansTheSameAs(document)).isTrue();
  }

  @Property(seed = "2", tries = 200)
  void aChangedEffectResourceOrConditionDoes(@ForAll("statements") Statement statement) {
    PolicyDocument document = PolicyDocument.of(statement);

    assertThat(
            List.of(
                PolicyDocument.parse(document.toJson().replace("Allow", "Deny")),
                PolicyDocument.parse(document.toJson().replace("\"Resource", "\"NotResource")),
                PolicyDocument.parse(document.toJson().replace("StringEquals", "StringLike")),
                PolicyDocument.parse(document.toJson().replace("arn:", "ARN:")),
                PolicyDocument.of(statement.when("Null", "aws:TagKeys", "false"))))
        .noneMatch(document::meansTheSameAs);
  }

  @Property(seed = "3", tries = 200)
  void addingKeepsEveryGrantInventsNoneAndSettles(
      @ForAll("documents") PolicyDocument live, @ForAll("documents") PolicyDocument wanted) {
    PolicyDocument merged = live.plus(wanted);

    assertThat(merged.covers(live) && merged.covers(wanted)).isTrue();
    assertThat(wanted.grants()).containsAll(merged.beyond(live));
    assertThat(merged.plus(wanted).toJson()).isEqualTo(merged.toJson());
    assertThat(merged.statements().stream().map(Statement::sid).filter(sid -> !sid.isEmpty()))
        .doesNotHaveDuplicates();
  }

  @Property(seed = "4", tries = 200)
  void takingAnActionAwayTakesItsWildcardsAndNothingElse(
      @ForAll("documents") PolicyDocument document) {
    PolicyDocument left = document.without(grant -> grant.allows("eks:TagResource"));

    assertThat(left.grants())
        .containsExactlyInAnyOrderElementsOf(
            document.grants().stream().filter(g -> !g.action().startsWith("eks:")).toList());
  }

  @Example
  void aPlusSignSurvivesDecodingAndABooleanEqualsItsText() {
    String encoded =
        "%7B\"Statement\":{\"Effect\":\"Allow\",\"Action\":\"a:b\",\"Resource\":\"role/a+b%20c\","
            + "\"Condition\":{\"Null\":{\"k\":true}}}%7D";

    assertThat(PolicyDocument.decode(encoded).grants())
        .isEqualTo(
            PolicyDocument.of(Statement.allow("a:b").on("role/a+b c").when("Null", "K", "true"))
                .grants());
  }

  @Provide
  Arbitrary<Statement> statements() {
    return Combinators.combine(
            some("eks:TagResource", "eks:*", "ec2:DescribeVolumes", "iam:GetRole"),
            some("arn:a", "arn:b/*", "arn:\"quoted\""),
            some("owned", "Owned", "x,y"))
        .as(
            (actions, resources, values) ->
                Statement.allow(actions).on(resources).when("StringEquals", "aws:Key", values));
  }

  @Provide
  Arbitrary<PolicyDocument> documents() {
    return statements()
        .list()
        .ofMaxSize(4)
        .map(
            list ->
                new PolicyDocument(
                    list.stream().map(s -> s.named("S" + list.indexOf(s))).toList()));
  }

  private static Arbitrary<String[]> some(String... values) {
    return Arbitraries.of(values).array(String[].class).ofMinSize(1).ofMaxSize(3);
  }

  /** Shuffles keys and items, swaps values with lists of one, and changes the case of actions. */
  private static JsonNode reshape(String key, JsonNode node, Random random) {
    if (node instanceof ObjectNode object) {
      ObjectNode moved = Json.object();
      shuffled(object.propertyStream().toList(), random)
          .forEach(f -> moved.set(f.getKey(), reshape(f.getKey(), f.getValue(), random)));
      return moved;
    }
    if (List.of("Effect", "Sid", "Version").contains(key)) {
      return node;
    }
    ArrayNode items = Json.MAPPER.createArrayNode();
    for (JsonNode item : shuffled(Statement.oneOrMany(node).toList(), random)) {
      if (item.isObject()) {
        items.add(reshape(key, item, random));
      } else {
        items.add(key.equals("Action") ? item.asText().toUpperCase(Locale.ROOT) : item.asText());
      }
    }
    return items.size() == 1 && random.nextBoolean() ? items.get(0) : items;
  }

  private static <T> List<T> shuffled(List<T> items, Random random) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }
}
