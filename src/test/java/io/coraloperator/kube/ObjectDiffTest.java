package io.coraloperator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectDiffTest {
  private static List<String> paths(String declared, String live) {
    return ObjectDiff.between(
            Yaml.parse(declared, "", Reason.INVALID_SPEC),
            Yaml.parse(live, "", Reason.INVALID_SPEC))
        .stream()
        .map(FieldChange::path)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {a: false, b: 0, c: "", d: [], e: {}, f: null} | {}
      {limits: {cpu: 1000m, memory: 1024Mi}} | {limits: {cpu: "1", memory: 1Gi}}
      {tolerations: [{key: a}]} | {tolerations: [{key: injected}, {key: a, operator: Equal}]}
      {mounts: [{name: v, path: /a}, {name: v, path: /b}]} | {mounts: [{name: v, path: /a}, {name: v, path: /b}]}
      {rules: []} | {rules: [{verbs: [get]}]}
      """)
  void whatTheApiServerAndItsWebhooksDoIsNotDrift(String declared, String live) {
    assertThat(paths(declared, live)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {hostNetwork: false} | {hostNetwork: true} | hostNetwork
      {replicas: 1} | {} | replicas
      {limits: {cpu: 1}} | {limits: {cpu: 900m}} | limits.cpu
      {args: [a, b]} | {args: [b, a]} | args
      {subjects: [{name: a}]} | {subjects: [{name: a}, {name: intruder}]} | subjects
      {containers: [{name: a, image: x}]} | {containers: [{name: side}, {name: a, image: y}]} | containers[a].image
      """)
  void anEditIsNamed(String declared, String live, String path) {
    assertThat(paths(declared, live)).containsExactly(path);
  }
}
