package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.plan.Reason;
import io.coraloperator.sandbox.process.Workspace;
import io.coraloperator.yaml.Yaml;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * Values from a Secret or ConfigMap pass through our reader, and must mean what they do to helm.
 */
class YamlLikeHelmTest {
  private static final String VALUES =
      """
      flags: [y, Y, n, N, yes, No, on, OFF, true, "y", 'no', yn]
      nothing: [~, null, Null, "null"]
      numbers: [017, 0o17, -0o17, 0x1F, 0b101, 1_000, +5, 1e3, .5, 1., 1.10, "017"]
      texts: [1:30, 2027-01-02, 2027-01-02T03:04:05Z, 1.2.3, 0o8, 0x, =, "a: b"]
      base: &base {port: 80, y: 1}
      merged: {<<: *base, port: 443}
      folded: >-
        one
        two
      """;

  @Test
  void helmReadsOurCopyAsItReadsTheOriginal() {
    var workspace = new Workspace("");
    workspace.write("chart/Chart.yaml", "{apiVersion: v2, name: echo, version: 1.0.0}");
    workspace.write("chart/templates/echo.yaml", "{{ toJson .Values }}");
    Function<String, String> readByHelm =
        values ->
            workspace.run(
                "helm",
                "template",
                workspace.path("chart").toString(),
                "--values=" + workspace.write("values.yaml", values));

    String ours = Yaml.write(Yaml.parse(VALUES, "values", Reason.INVALID_VALUES));

    assertThat(readByHelm.apply(ours)).isEqualTo(readByHelm.apply(VALUES)).contains("[15,15,-15,");
  }
}
