package io.coraloperator.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.schema.Validator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is generated from the CRDs for people and their editors. */
class ReferenceTest {

  @Test
  void everyFieldHasADescription() throws IOException {
    assertThat(filesIn("crds"))
        .isNotEmpty()
        .map(file -> KubeObject.documents(Child.read(Path.of(file))).getFirst().path("spec"))
        .flatMap(
            crd ->
                undescribed(
                        crd.at("/names/kind").asText(),
                        crd.at("/versions/0/schema/openAPIV3Schema"))
                    .toList())
        .isEmpty();
  }

  @Test
  void theSchemasAcceptEverySample() throws IOException {
    assertThat(
            filesIn("samples").stream()
                .flatMap(file -> KubeObject.documents(Child.read(Path.of(file))).stream())
                .filter(Validator::concerns)
                .toList())
        .isNotEmpty()
        .flatMap(ReferenceTest::faults)
        .isEmpty();
  }

  @Test
  void theSchemasRefuseMistakesButLeaveValuesFree() {
    var manifest =
        KubeObject.documents(
                """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralCluster
        metadata: {name: prod}
        spec:
          mode: DryRun
          suspended: true
          agent: {controlPlaneUrl: 'https://coral.example.com', chart: {}, values: {anything: 1}}
        """)
            .getFirst();

    assertThat(String.join(" ", faults(manifest)))
        .contains("spec.mode", "'suspended' is not defined", "'version' not found")
        .doesNotContain("anything");
  }

  private static List<String> faults(JsonNode manifest) {
    var file =
        Path.of(
            "deploy/schemas",
            manifest.path("kind").asText().toLowerCase(Locale.ROOT) + "_v1alpha1.json");
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7)
        .getSchema(Child.read(file))
        .validate(manifest)
        .stream()
        .map(Object::toString)
        .toList();
  }

  private static Stream<String> undescribed(String path, JsonNode node) {
    return Stream.of(node, node.path("items"), node.path("additionalProperties"))
        .flatMap(holder -> holder.path("properties").propertyStream())
        .flatMap(
            field -> {
              var name = path + "." + field.getKey();
              return Stream.concat(
                  Stream.of(name)
                      .filter(_ -> field.getValue().path("description").asText().isBlank()),
                  undescribed(name, field.getValue()));
            });
  }

  private static List<String> filesIn(String folder) throws IOException {
    try (var files = Files.walk(Path.of(folder))) {
      return files.map(Path::toString).filter(name -> name.matches(".*\\.ya?ml")).toList();
    }
  }
}
