package io.coraloperator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ValidateTest {
  private static final String CLUSTER =
      """
      apiVersion: coral-operator.io/v1alpha1
      kind: CoralCluster
      metadata: {name: prod, namespace: fleet}
      spec:
        clusterResourceId: arn:aws:eks:eu-west-1:123456789012:cluster/prod
        interval: 5m
        suspend: false
        agent: {controlPlaneUrl: 'https://coral.example.com', chart: {version: 1.0.0}, values: {any: null}}
      """;
  private static final String OTHER =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}\n";

  @TempDir Path folder;

  @Test
  void everySampleAndTheGitOpsTreeAreValid() {
    assertThat(
            List.of(
                Run.of("", "validate", "samples"), Run.of("", "validate", "-k", "deploy/gitops")))
        .allSatisfy(
            run -> {
              assertThat(run.out()).containsPattern("^[1-9][0-9]* resources checked: no errors");
              assertThat(run.status()).isZero();
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      123456789012       | 123               | spec: clusterResourceId must be an EKS cluster's ARN
      interval: 5m       | interval: 5 minutes | spec: interval must be a duration
      1.0.0              | ^1.0.0            | spec.agent.chart: version must be one exact chart version
      1.0.0              | 1.10              | spec.agent.chart.version: number found, string expected; put it in quotes
      coral-operator.io  | coral-operater.io | apiVersion: must be coral-operator.io/v1alpha1
      coral-operator.io  | zoorik.com        | apiVersion: must be coral-operator.io/v1alpha1
      v1alpha1           | v1                | apiVersion: must be coral-operator.io/v1alpha1
      suspend:           | suspended:        | spec.suspended: unknown field; did you mean suspend?
      suspend: false     | mode: DryRun      | spec.mode: must be one of Apply, Plan
      version: 1.0.0     | name: agent       | spec.agent.chart.version: is required
      namespace: fleet   | namespace: fleet, labels: {spot: true} | metadata.labels.spot: must be text
      """)
  void anErrorNamesTheFileTheResourceAndTheField(String good, String bad, String error)
      throws IOException {
    var file = Files.writeString(folder.resolve("prod.yaml"), CLUSTER.replace(good, bad));

    var run = Run.of("", "validate", "-f", folder.toString());

    assertThat(run.out()).startsWith(file + ": CoralCluster fleet/prod: " + error);
    assertThat(run.status()).isOne();
  }

  static Stream<Named<Function<String, byte[]>>> forms() {
    UnaryOperator<String> json = yaml -> KubeObject.documents(yaml).getFirst().toPrettyString();
    return Stream.of(
        Named.of(
            "several documents",
            yaml ->
                ("---\n# none\n---\n" + OTHER + "--- # next\n" + yaml + "---\n").getBytes(UTF_8)),
        Named.of(
            "a List",
            yaml ->
                "{apiVersion: v1, kind: List, items: [%s, %s]}"
                    .formatted(OTHER, json.apply(yaml))
                    .getBytes(UTF_8)),
        Named.of("JSON with tabs", yaml -> json.apply(yaml).replace("  ", "\t").getBytes(UTF_8)),
        Named.of(
            "JSON objects in a row",
            yaml -> (json.apply(OTHER) + json.apply(yaml)).getBytes(UTF_8)),
        Named.of(
            "CRLF and a byte order mark",
            yaml -> ("\uFEFF" + yaml.replace("\n", "\r\n")).getBytes(UTF_8)),
        Named.of(
            "PowerShell's UTF-16", yaml -> ("\uFEFF" + yaml).getBytes(StandardCharsets.UTF_16LE)));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void takesManifestsAsPeopleSaveThem(Function<String, byte[]> form) {
    assertThat(Run.of(form.apply(CLUSTER), false, "validate").out())
        .isEqualTo("1 resource checked: no errors.\n");
    assertThat(
            Run.of(
                    form.apply(CLUSTER.replace("suspend", "suspnd")),
                    false,
                    "validate",
                    "-o",
                    "json")
                .json()
                .at("/errors/0/field")
                .asText())
        .isEqualTo("spec.suspnd");
  }

  @Test
  void checkingNothingIsAnError() {
    assertThat(
            Stream.of("", "# nothing\n---\n", OTHER)
                .map(input -> Run.of(input, "validate", "-f", "-")))
        .allSatisfy(
            run -> {
              assertThat(run.err()).contains("no Coral resource");
              assertThat(run.status()).isOne();
            });
  }

  @Test
  void everyBadFileIsReportedAndNoneIsQuoted() throws IOException {
    Files.writeString(folder.resolve("a.yaml"), "stringData: {token: canary");
    Files.writeString(folder.resolve("b.yaml"), CLUSTER + "  interval: 1h\n");
    Files.writeString(folder.resolve("c.yaml"), CLUSTER.replace("kind:", "Kind:"));
    Files.writeString(folder.resolve("d.yaml"), CLUSTER.replace("CoralCluster", "CoralClusters"));
    Files.writeString(folder.resolve("e.yaml"), CLUSTER + "---\n" + CLUSTER);
    Files.writeString(folder.resolve("values.yaml"), "replicas: 2");

    assertThat(Run.of("", "validate", folder.toString(), "missing.yaml").out())
        .contains(
            "a.yaml: The file is not valid YAML at line 1",
            "b.yaml: The file repeats a key at line 9",
            "c.yaml: Document 1 is no manifest, since it has no kind",
            "kind: there is no such kind",
            "is also declared in",
            "missing.yaml: There is no such file",
            "6 errors")
        .doesNotContain("canary", "values.yaml");
  }

  @Test
  void aBaseBringsInTheRulesOnWhatMayChange() throws IOException {
    var base =
        Files.writeString(
            folder.resolve("base.yaml"), CLUSTER.replace("cluster/prod", "cluster/old"));

    assertThat(Run.of(CLUSTER, "validate", "--base", base.toString()).out())
        .contains("clusterResourceId cannot change");
  }

  @Test
  void onlyATerminalGetsColourAndProgress() {
    var watched = Run.of(CLUSTER.getBytes(UTF_8), true, "validate", "-f", "-");

    assertThat(watched.out()).contains("\033[32m");
    assertThat(watched.err()).contains("Checking CoralCluster fleet/prod");
    assertThat(Run.of(CLUSTER, "validate").err()).isEmpty();
  }

  @Test
  void aWrongFlagIsAnErrorAndNoChange() {
    var run = Run.of("", "validate", "--fielname=x");

    assertThat(run.err()).contains("--filename", "kubectl coral validate --help");
    assertThat(run.status()).isOne();
  }

  @Test
  void helpHasExamplesAndShellsGetCompletion() {
    assertThat(Run.of("", "validate", "--help").out())
        .contains("Examples:", "--kubeconfig", "--context");
    assertThat(Run.of("", "completion").out()).contains("complete -F", "--kustomize");
    assertThat(Run.of("", "__complete", "va").out()).isEqualTo("validate\n:0\n");
    assertThat(Run.of("", "__complete", "validate", "--kus").out()).isEqualTo("--kustomize\n:0\n");
    assertThat(Run.of("", "__complete", "validate", "-o", "").out()).isEqualTo("json\ntext\n:0\n");
  }
}
