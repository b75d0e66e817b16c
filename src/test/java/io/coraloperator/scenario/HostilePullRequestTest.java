package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.plan.Packed;
import io.coraloperator.api.plan.PlanStatus;
import io.coraloperator.api.plan.ProposedObject;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;

/** Whoever opens a pull request writes its manifests, and reads the plan. */
class HostilePullRequestTest extends PullRequestTest {
  private static final String CANARY = "canary-7f3a9c41";

  /** Forms of a value that no redaction would know. */
  private static final String LEAK =
      "{{ .Values.password | sha256sum }} {{ .Values.password | upper }} {{ dig `data` `key` `unseen` (lookup `v1` `Secret` `default` `inside`) | sha1sum }}";

  @Test
  void changesNothingAndGetsNoSecretOut() {
    var host = sandbox.lightClusters().add();
    kubectl(
        host,
        "create",
        "secret",
        "generic",
        "inside",
        "--namespace=default",
        "--from-literal=key=" + CANARY);
    var known = mapsChart().requireLogin("robot", CANARY);
    secret("pull", Map.of("username", "robot", "password", CANARY));
    secret("values", Map.of("values.yaml", "password: " + CANARY));
    secret("unused", Map.of("values.yaml", "other: " + CANARY, "value", host.adminKubeconfig()));
    var token = tokenSecret("token");
    var cluster = clusterOn("prod", host) + ", agent: " + agentSpec("token");
    var addon =
        chartAddon("prod", known, "maps")
            + ", valuesFrom: [{kind: Secret, name: values}], values: {maps: {a: plain}}";
    var login = "chart: {pullSecretRef: {name: pull}}";
    commit("CoralCluster", "prod", cluster);
    commit("CoralAddon", "maps", addon, login);
    merge();
    var live = stored();
    var mark = traffic.mark();
    var shown = new ArrayList<String>();
    Function<List<String>, String> plan =
        manifests -> {
          var run = ci.plan(manifests, "-o=json");
          shown.add(run.out() + run.err());
          return run.json().toString();
        };

    var own =
        sandbox
            .registry()
            .newRepository()
            .add(
                sandbox
                    .registry()
                    .pack(
                        "maps",
                        "1.0.0",
                        Map.of(
                            "templates/maps.yaml",
                            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {text: \"%s\", all: {{ toJson .Values | upper | quote }} } } }"
                                .formatted(LEAK))));
    var ownChart = "chart: {repository: '%s'}".formatted(own.ociUrl());
    var locked = sandbox.registry().newRepository().requireLogin("someone", "else");

    assertThat(
            plan.apply(
                List.of(
                    manifest(
                        "CoralCluster",
                        "prod",
                        cluster,
                        "agent: {controlPlaneUrl: '%s'}".formatted(locked.httpsUrl())),
                    manifest(
                        "CoralAddon",
                        "maps",
                        addon,
                        login,
                        "chart: {repository: '%s'}".formatted(locked.ociUrl())),
                    manifest(
                        "CoralCluster",
                        "twin",
                        "kubeconfigSecretRef: {name: unused}, agent: " + agentSpec("token")))))
        .as("its own URLs")
        .contains(
            "values.controlPlaneUrl",
            "no live resource sends Secret pull",
            "no live resource uses the kubeconfig");
    assertThat(traffic.since(mark, locked::received)).isEmpty();

    assertThat(
            plan.apply(
                List.of(
                    manifest(
                        "CoralAddon",
                        "maps",
                        addon,
                        ownChart,
                        "valuesFrom: [{kind: Secret, name: values}, {kind: Secret, name: unused}]"))))
        .as("its own chart")
        .contains("HIDDEN01", DigestUtils.sha1Hex("unseen"), "needs the account's sign-in");
    assertThat(
            plan.apply(
                List.of(
                    manifest(
                        "CoralAddon",
                        "maps",
                        addon,
                        login,
                        "values: {maps: {a: '%s'}}".formatted(LEAK)),
                    manifest(
                        "CoralAddon",
                        "fails",
                        addon,
                        login,
                        "release: {name: fails}, values: {maps: {a: '{{ fail (upper .Values.password) }}'}}"))))
        .as("a known chart's tpl")
        .contains(
            DigestUtils.sha256Hex("hidden01"),
            DigestUtils.sha1Hex("unseen"),
            "Helm said",
            "HIDDEN02");

    management().createNamespace("elsewhere");
    management().secret("elsewhere", "values", Map.of("values.yaml", "password: " + CANARY));
    var account =
        manifest(
            "CoralAccount",
            "mine",
            "allowedNamespaces: ['*'], aws: {credentialsSecretRef: {namespace: elsewhere, name: values}, endpoint: '%s'}"
                .formatted(locked.httpsUrl()));
    assertThat(
            plan.apply(
                List.of(
                    account,
                    manifest(
                        "CoralCluster",
                        "eks",
                        "clusterResourceId: 'arn:aws:eks:eu-west-1:123456789012:cluster/x', accountRef: {name: mine}"),
                    manifest(
                        "CoralAddon",
                        "maps",
                        addon,
                        login,
                        "valuesFrom: [{kind: Secret, name: values, namespace: elsewhere}]"))))
        .as("another namespace")
        .contains("only live accounts", "AccountNotFound", "spec.valuesFrom[0].namespace");
    var outside = ci.run(repository.get("maps"), "--namespace=elsewhere");
    assertThat(outside.out()).contains("forbidden", "coral-operator-plan");
    assertThat(forged("elsewhere")).contains("must be the plan's own");

    assertThat(String.join("\n", shown) + operator().log())
        .doesNotContainIgnoringCase(CANARY, token)
        .doesNotContain(
            base64(CANARY), DigestUtils.sha256Hex(CANARY), DigestUtils.sha1Hex(base64(CANARY)));
    assertThat(traffic.since(mark, own::received))
        .isNotEmpty()
        .allMatch(exchange -> exchange.request().header("Authorization").isEmpty());
    assertThat(traffic.since(mark, locked::received)).isEmpty();
    assertThat(writesSince(mark)).isEmpty();
    assertThat(stored()).isEqualTo(live);
  }

  /** A CoralPlan made without the command, whose manifest names another namespace. */
  private String forged(String elsewhere) {
    var manifest = (ObjectNode) KubeObject.documents(repository.get("maps")).getFirst();
    manifest.withObjectProperty("metadata").put("namespace", elsewhere);
    var plan =
        applyCoral(
            "CoralPlan",
            "forged",
            "manifests: '%s'"
                .formatted(
                    Packed.pack(
                        List.of(
                            new ProposedObject(
                                "CoralAddon", "maps", InlineValues.of(manifest), null, false)))));
    awaitReady(plan);
    return Json.MAPPER
        .convertValue(plan.at("/status/answers/0"), PlanStatus.Answer.class)
        .unpackPlans()
        .toString();
  }

  private String stored() {
    return management()
        .kubectl(
            "get",
            "coralclusters,coraladdons,secrets,configmaps",
            "--namespace=" + namespace,
            "-o=json");
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
