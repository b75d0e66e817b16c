package io.coraloperator.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is generated from the CRDs for people and their editors. */
class ReferenceTest {
  private final Workspace workspace = new Workspace("");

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
    var samples = filesIn("samples");

    assertThat(samples).isNotEmpty();
    assertThat(
            workspace.run(
                Stream.concat(Stream.of("hack/validate"), samples.stream()).toArray(String[]::new)))
        .isEmpty();
  }

  @Test
  void theSchemasRefuseMistakesButLeaveValuesFree() {
    var manifest =
        workspace.write(
            "mistakes.yaml",
            """
            apiVersion: coral-operator.io/v1alpha1
            kind: CoralCluster
            metadata: {name: prod}
            spec:
              mode: DryRun
              suspended: true
              agent: {controlPlaneUrl: 'https://coral.example.com', chart: {}, values: {anything: 1}}
            """);

    assertThatThrownBy(() -> workspace.run("hack/validate", manifest.toString()))
        .hasMessageContainingAll(
            "'DryRun' is not one of",
            "'suspended' was unexpected",
            "'version' is a required property")
        .hasMessageNotContaining("anything");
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
