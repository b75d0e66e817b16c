package io.coraloperator.scenario.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.registry.Chart;
import io.coraloperator.scenario.rights.Rights;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Charts that take a cloud's token, and charts that are pinned by digest. */
class RegistryTest extends ChartTest {
  @Test
  void ecrGetsAFreshTokenOnlyForTheChartsThatTheAccountLists() {
    var aws = sandbox.aws().newAccount();
    push("1.0.0", "one");
    push("1.1.0", "two");
    repository.requireLogin("AWS", aws.registryPassword());
    secret("aws", aws.secretData());
    var account =
        account(
            "aws: {endpoint: '%s', credentialsSecretRef: {namespace: %s, name: aws}, registries: ['%s/other']}"
                .formatted(sandbox.aws().endpoint(), namespace, repository.host()));
    var mark = traffic.mark();
    var addon = declareApp(repository.ociUrl(), "version: 1.0.0");
    assertThat(awaitReason(addon, "ChartAccessDenied").getMessage()).contains("registries");
    assertThat(traffic.calls(mark)).noneMatch(call -> call.service().equals("ecr"));

    account.edit("spec: {aws: {registries: ['%s']}}".formatted(repository.ociUrl()));
    awaitReady(addon);
    Rights.assertEnough(traffic, mark, "aws", "registries");

    aws.expireRegistryPassword();
    repository.requireLogin("AWS", aws.registryPassword());
    letPass(Duration.ofMinutes(16));
    awaitReady(addon.edit("spec: {chart: {version: 1.1.0}}"));
    assertThat(installed()).isEqualTo("two");
    assertThat(operator().log() + operator().helmRuns()).doesNotContain(aws.registryPassword());
  }

  @Test
  void acrGetsATokenThatIsGoodForRegistriesAlone() {
    var tenant = sandbox.azure().newTenant();
    push("1.0.0", "one");
    repository.requireLogin("00000000-0000-0000-0000-000000000000", "refresh-token");
    sandbox.registry().exchangeTokens(_ -> Optional.empty());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    account(
        "azure: " + tenant.accountSpec(),
        "azure: {credentialsSecretRef: {namespace: %s, name: azure}, registries: ['%s']}"
            .formatted(namespace, repository.host()));
    var addon = declareApp(repository.ociUrl(), "version: 1.0.0");
    assertThat(awaitReason(addon, "ChartAccessDenied").getMessage())
        .contains("AcrPull", tenant.application().clientId());

    sandbox
        .registry()
        .exchangeTokens(
            token ->
                Optional.of("refresh-token")
                    .filter(_ -> tenant.hasIssued(token, "https://containerregistry.azure.net")));

    awaitReady(addon);
    assertThat(installed()).isEqualTo("one");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPinnedChartIsNeverAnother(boolean oci) {
    Function<Chart, String> digest = oci ? Chart::manifestDigest : Chart::archiveDigest;
    var reviewed = push("1.0.0", "reviewed");
    var addon =
        declareApp(
            oci ? repository.ociUrl() : repository.httpsUrl(),
            "version: 1.0.0, digest: '%s'".formatted(digest.apply(reviewed)));
    awaitReady(addon);

    var replaced = push("1.0.0", "replaced");
    reconcile(addon);
    assertThat(awaitReason(addon, "ChartNotFound").getMessage()).contains("chart.digest");
    assertThat(installed()).isEqualTo("reviewed");

    awaitReady(addon.edit("spec: {chart: {digest: '%s'}}".formatted(digest.apply(replaced))));
    assertThat(installed()).isEqualTo("replaced");
  }

  @Test
  void aDigestDoesNotStandInForAVersionThatIsMissing() {
    var old = push("1.0.0", "old");
    var addon =
        declareApp(
            repository.ociUrl(), "version: 1.1.0, digest: '%s'".formatted(old.manifestDigest()));

    assertThat(awaitReason(addon, "ChartNotFound").getMessage()).contains("app 1.1.0");
  }

  private Chart push(String version, String content) {
    var chart =
        sandbox
            .registry()
            .pack(
                "app",
                version,
                Map.of(
                    "templates/all.yaml",
                    "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {content: %s}}"
                        .formatted(content)));
    repository.add(chart);
    return chart;
  }

  private KubeObject account(String... layers) {
    return applyCoral(
        "CoralAccount",
        "default",
        ArrayUtils.add(layers, "allowedNamespaces: [%s]".formatted(namespace)));
  }

  private KubeObject declareApp(String url, String chart) {
    return applyCoral(
        "CoralAddon",
        "app",
        "clusterRef: {name: prod}, helm: {}, chart: {repository: '%s', name: app, %s}"
            .formatted(url, chart));
  }

  private String installed() {
    return target.object("v1", "ConfigMap", "kube-system", "app").at("/data/content").asText();
  }
}
