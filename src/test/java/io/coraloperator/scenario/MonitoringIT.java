package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The alert rules and the dashboard, in a real Prometheus that scrapes the operator. */
@EndToEnd
@SmallChart
class MonitoringIT extends EksSandboxTest {
  private static final Path RULES = Path.of("deploy/monitoring/alerts.yaml").toAbsolutePath();
  private static final Pattern SELECTOR = Pattern.compile("coral_\\w+(\\{[^}]*})?");

  private final int port = Child.freePort();
  private final Client http = new Client();

  @AfterEach
  void closeClient() {
    http.close();
  }

  @Test
  void everyQueryFindsRealMetricsAndAStalledClusterRaisesItsAlert() {
    try (var prometheus = startPrometheus()) {
      traffic.on(calling("DescribeCluster")).times(1).answer(AwsError.throttled("eks").from("eks"));
      aws.deny("iam:CreateRole");
      applyCoral("CoralRollout", "fleet", "waves: [{name: all}]");
      awaitReason(declare(""), "CloudAccessDenied");
      prometheus.awaitStarted(() -> !query("up == 1").isEmpty());

      var panels =
          Json.parse(Child.read(Path.of("deploy/monitoring/dashboard.json")))
              .findValuesAsText("expr");
      assertThat(panels).isNotEmpty();
      for (var panel : panels) {
        var filledIn = panel.replace("$__rate_interval", "1m").replace("$__range", "1h");
        await("data for " + panel, () -> !query(filledIn).isEmpty());
      }

      var rules = KubeObject.documents(Child.read(RULES)).getFirst().findValuesAsText("expr");
      assertThat(
              SELECTOR
                  .matcher(String.join(" ", rules))
                  .results()
                  // A resource has a series only for the state that it is in.
                  .map(
                      selector ->
                          selector.group().startsWith("coral_resource_state")
                              ? selector.group().replaceAll("!?=~?\"[^\"]*\"", "!=''")
                              : selector.group()))
          .isNotEmpty()
          .allSatisfy(selector -> assertThat(query(selector)).as(selector).isNotEmpty());
      await(
          "the alert",
          () ->
              !query(
                      "ALERTS{alertname='CoralResourcesStalled', resource='%s/prod', reason='CloudAccessDenied'}"
                          .formatted(namespace))
                  .isEmpty());
      account.edit("spec: {aws: {credentialsSecretRef: {name: missing}}}");
      await(
          "the account's alert",
          () -> !query("ALERTS{alertname='CoralResourcesStalled', kind='CoralAccount'}").isEmpty());
      await(
          "the operator to count as present",
          () -> query("ALERTS{alertname='CoralOperatorAbsent'}").isEmpty());
      assertThat(get("rules").findValuesAsText("health")).hasSameSizeAs(rules).containsOnly("ok");
    }
  }

  @Test
  void theChartShipsTheSameRules() {
    var rendered =
        sandbox
            .workspace()
            .run(
                "helm",
                "template",
                "helm",
                "--set=monitoring.rules=true",
                "--show-only=templates/monitoring.yaml");

    assertThat(KubeObject.documents(rendered).getFirst().path("spec"))
        .isEqualTo(KubeObject.documents(Child.read(RULES)).getFirst());
  }

  /** Prometheus does not start with a rule that is malformed. */
  private Child startPrometheus() {
    var config =
        """
        global: {scrape_interval: 500ms, evaluation_interval: 500ms}
        rule_files: ['%s']
        scrape_configs:
          - {job_name: operator, metrics_path: /q/metrics, static_configs: [{targets: ['%s']}]}
        """
            .formatted(RULES, sandbox.operator().get("/q/metrics").uri().getAuthority());
    return new Child(
        List.of(
            "prometheus",
            "--config.file=" + sandbox.workspace().write("prometheus.yaml", config),
            "--storage.tsdb.path=" + sandbox.workspace().folder("prometheus"),
            "--web.listen-address=127.0.0.1:" + port),
        Map.of(),
        sandbox.workspace().path("prometheus.log"));
  }

  private JsonNode query(String expression) {
    return get("query?query=" + URLEncoder.encode(expression, UTF_8)).path("result");
  }

  private JsonNode get(String path) {
    var response = http.get(URI.create("http://127.0.0.1:%d/api/v1/%s".formatted(port, path)));
    if (response.statusCode() != 200) {
      throw new IllegalStateException(path + ": " + response.body());
    }
    return Json.parse(response.body()).path("data");
  }
}
