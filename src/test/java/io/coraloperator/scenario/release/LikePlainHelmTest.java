package io.coraloperator.scenario.release;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random charts, values, first installers and edits. Run more with -Dseeds=50. */
class LikePlainHelmTest extends TwinTest {
  private static final String WORKLOAD =
      """
    apiVersion: apps/v1
    kind: %s
    metadata:
      name: %s
      creationTimestamp: null
      annotations:
      labels: {{ toJson (.Values.labels | default dict) }}
    spec:
      selector: {matchLabels: {app: %2$s}}
      template:
        metadata:
          labels: {app: %2$s}
          annotations: {checksum: {{ toJson .Values | sha256sum | quote }} }
        spec:
          hostNetwork: false
          nodeSelector: {{ toJson .Values.nodeSelector }}
          tolerations: []
          volumes: [{name: v, configMap: {name: echo, defaultMode: 0644}}]
          containers:
            - name: main
              image: app:1
              securityContext: {allowPrivilegeEscalation: no}
              resources:
                {{- toYaml .Values.resources | nindent 12 }}
              ports: [{containerPort: 53, protocol: UDP}, {containerPort: 9090}]
              env:
                - {name: EMPTY, value: ""}
                {{- range $name, $value := .Values.env }}
                - {name: {{ $name | quote }}, value: {{ $value | quote }} }
                {{- end }}
                %s
    """;

  private static final List<String> EXTRAS =
      List.of(
          "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: {{ .Release.Namespace }} }, spec: {type: ClusterIP, ports: [{name: web, port: {{ .Values.port | default 80 }}, nodePort: null}]}}",
          "{apiVersion: v1, kind: Secret, metadata: {name: login}, type: Opaque, stringData: {user: {{ .Values.word | default \"none\" | quote }} }, data: {blank: ''}}",
          "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}, data: {key: text}}]}",
          "# Only a comment\n---\n---\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: dos}\r\ndata:\r\n  key: first\r\n  key: second\r\n  404: page\r\n  y: \"n\"\r\n",
          "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: tabbed}\ndata:\n  key:\tvalue\n  text: |\n    a\n    --- b\n",
          "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: app, namespace: ignored}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}",
          "{{ if .Values.debug }}{apiVersion: v1, kind: ServiceAccount, metadata: {name: debug}, automountServiceAccountToken: false}{{ end }}",
          "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}, data: {key: text}}",
          "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: app}, spec: {maxUnavailable: 0, selector: {}}}",
          "{apiVersion: v1, kind: ResourceQuota, metadata: {name: app}, spec: {hard: {requests.storage: 0.5Gi, count/cronjobs.batch: 1e3}}}");

  /** Each list holds other ways to write one key, or to leave it out. */
  private static final List<List<String>> VALUES =
      List.of(
          List.of(
              "word: 1234e567",
              "word: 0o17",
              "word: yes",
              "word: '007'",
              "word: 123456789012345678901234",
              "word: ~",
              "word:\tx",
              "word: 2027-01-04",
              "word: -0.0",
              "word: 'größe ✓'",
              ""),
          List.of("port: 8080", "port: 0x50", "port: 8_443", ""),
          List.of("debug: {}", "debug: {level: 1}", "debug: off", "debug: []", ""),
          List.of(
              "env: {A: 1, B: 1.50}",
              "env:\n  A: on\n  C: |\n    two\n    lines",
              "base: &base {A: x}\nenv: {<<: *base, D: 1e3}",
              "env: {}",
              ""),
          List.of(
              "resources: {requests: {cpu: 0.5, memory: 1024Mi}}",
              "resources: {limits: {cpu: 1000m}}",
              "resources: {}",
              ""),
          List.of("nodeSelector: {pool: null}", "nodeSelector: {zone: a}", ""),
          List.of("labels: {example.com/team: web}", "labels: {a: ''}", ""));

  private Random random;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", Installer.values().length + 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theLiveObjectsAreThoseOfPlainHelmAfterEachStep(int seed) {
    random = new Random(seed * 7919L);
    var first =
        Stream.of(Installer.values()).skip(seed % (Installer.values().length + 1)).findFirst();
    var plain = first.orElseGet(() -> pick(List.of(Installer.HELM_3, Installer.HELM_4)));
    var twice =
        plain.clientSide && random.nextBoolean()
            ? "- {name: REGION, value: a}\n            - {name: REGION, value: b}"
            : "";
    List.of("1.0.0", "1.1.0").forEach(version -> publishRandom(version, twice));

    begin(first, plain, "app", "1.0.0", randomValues());
    change("1.0.0", randomValues());
    tamperAtRandom();
    change("1.1.0", randomValues());
    remove(first.isPresent());
  }

  private void publishRandom(String version, String twice) {
    var files =
        new HashMap<>(
            Map.of(
                "values.yaml",
                "{nodeSelector: {pool: system, os: linux}, resources: {}}",
                "templates/echo.yaml",
                ECHO,
                "templates/app.yaml",
                WORKLOAD.formatted("Deployment", "app", twice)));
    Stream.concat(
            EXTRAS.stream(),
            Stream.of(
                WORKLOAD.formatted("DaemonSet", "node", ""),
                WORKLOAD.formatted("StatefulSet", "store", "")))
        .filter(_ -> random.nextBoolean())
        .forEach(template -> files.put("templates/extra-" + files.size() + ".yaml", template));
    repository.add(sandbox.registry().pack("app", version, files));
  }

  private String randomValues() {
    var text =
        VALUES.stream()
            .map(this::pick)
            .collect(joining("\n", pick(List.of("", "---\n", "# Notes\n", "\uFEFF")), "\n"));
    return random.nextBoolean() ? text : text.replace("\n", "\r\n");
  }

  private void tamperAtRandom() {
    var victim = pick(rendered());
    var patch =
        pick(
            List.of(
                "{\"op\":\"remove\",\"path\":\"/spec/template/spec/containers/0/securityContext\"}",
                "{\"op\":\"replace\",\"path\":\"/spec/template/spec/containers/0/image\",\"value\":\"edited\"}",
                "{\"op\":\"replace\",\"path\":\"/spec/template/spec/volumes/0/configMap/defaultMode\",\"value\":511}",
                "{\"op\":\"add\",\"path\":\"/spec/template/spec/containers/0/env/0/value\",\"value\":\"set\"}",
                "{\"op\":\"add\",\"path\":\"/spec/template/spec/nodeSelector/os\",\"value\":\"windows\"}"));
    tamper(
        patch + " and the deletion of " + victim,
        () -> {
          target.kubectl("patch", "deployment", "app", "--type=json", "-p", "[" + patch + "]");
          in(target, victim).delete();
        });
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
