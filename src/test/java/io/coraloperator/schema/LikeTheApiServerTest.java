package io.coraloperator.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.cli.input.Document;
import io.coraloperator.cli.input.ManifestFiles;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.yaml.KubectlYaml;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Spoils the samples at random, and has both the real API server and validate judge the same text.
 */
@NoSharedOperator
class LikeTheApiServerTest extends SandboxTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int EDITS = Integer.getInteger("edits", 300);
  private static final List<String> SCALARS =
      List.of(
          "null",
          "''",
          "[]",
          "{}",
          "[a, a]",
          "{a: b}",
          "{a: 1}",
          "[null]",
          "0",
          "-1",
          "3",
          "3.0",
          "2.5",
          "1e2",
          "010",
          "0x1F",
          "1_000",
          "99999",
          "1.34",
          "'1.34'",
          "y",
          "no",
          "true",
          "50%",
          "10s",
          "1h30m",
          "2024-01-01",
          "Plan",
          "a.b",
          "A_b",
          "\"a\\n\"",
          "'*'",
          "https://a.example",
          "http://proxy:3128",
          "x".repeat(300));

  @Test
  void bothAcceptTheSameAndStoreTheSame() {
    var samples = ManifestFiles.path(Path.of("samples")).only(Document::isCoral).documents();
    var random = new Random(SEED);
    int accepted = 0;
    for (int edit = 0; edit < EDITS; edit++) {
      var sample = samples.get(random.nextInt(samples.size()));
      var text = spoil(sample.json().deepCopy(), random);
      var read = (ObjectNode) KubectlYaml.documents(text, "").getFirst();
      var violations = Validator.check(read, Optional.empty());

      var answer = dryRun(sample, text);

      assertThat(violations.isEmpty())
          .as("%s%n%s%n%s", text, violations, answer.body())
          .isEqualTo(answer.isSuccessful());
      if (answer.isSuccessful()) {
        accepted++;
        assertThat(
                Json.parse(
                    KindSchema.of(sample.kind())
                        .orElseThrow()
                        .withDefaults(read)
                        .path("spec")
                        .toString()))
            .as(text)
            .isEqualTo(Json.parse(answer.body()).path("spec"));
      }
    }
    assertThat(accepted).isBetween(EDITS / 10, EDITS * 9 / 10);
  }

  @Test
  void everyRuleCanBeEvaluatedAndUsesNothingThatIsPassedOver() {
    var crds =
        ManifestFiles.path(Path.of("crds")).documents().stream().map(Document::json).toList();

    assertThat(crds)
        .flatMap(
            crd ->
                crd.findValues("x-kubernetes-validations").stream()
                    .flatMap(JsonNode::valueStream)
                    .toList())
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              assertThat(rule.fieldNames()).toIterable().isSubsetOf("rule", "message");
              assertThat(CelRule.of(rule.path("rule").asText())).isNotNull();
            });
    assertThat(crds)
        .allSatisfy(
            crd ->
                assertThat(crd.toString())
                    .doesNotContain("x-kubernetes-list-type", "\"nullable\"", "\"format\""));
  }

  private static String spoil(ObjectNode manifest, Random random) {
    manifest.withObjectProperty("metadata").remove("namespace");
    var holders =
        Stream.of("spec", "metadata").flatMap(part -> objectsIn(manifest.path(part))).toList();
    var holder = holders.get(random.nextInt(holders.size()));
    var keys =
        Stream.concat(
                holder.propertyStream().map(Map.Entry::getKey), Stream.of("interval", "labels"))
            .toList();
    var key = keys.get(random.nextInt(keys.size()));
    if (random.nextInt(5) == 0) {
      holder.remove(key);
    } else {
      holder.put(key, "SPOILT");
    }
    // The first line keeps both readers from taking it for JSON.
    return "# YAML\n"
        + manifest
            .toString()
            .replace("\"SPOILT\"", " " + SCALARS.get(random.nextInt(SCALARS.size())));
  }

  private static Stream<ObjectNode> objectsIn(JsonNode node) {
    return Stream.concat(
        node instanceof ObjectNode object ? Stream.of(object) : Stream.empty(),
        node.valueStream().flatMap(LikeTheApiServerTest::objectsIn));
  }

  private HttpResponse<String> dryRun(Document sample, String yaml) {
    var http = management().client().getHttpClient();
    var url =
        "%sapis/coral-operator.io/v1alpha1/%s%ss?dryRun=All&fieldValidation=Strict"
            .formatted(
                management().client().getMasterUrl(),
                sample.isAccount() ? "" : "namespaces/" + namespace + "/",
                sample.kind().toLowerCase(Locale.ROOT));
    return http.sendAsync(
            http.newHttpRequestBuilder().uri(url).post("application/yaml", yaml).build(),
            String.class)
        .join();
  }
}
