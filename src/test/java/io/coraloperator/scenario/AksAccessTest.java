package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Call;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

@SmallChart
class AksAccessTest extends AksTest {
  @Test
  void aClusterWithLocalAccountsIsReachedWithItsUserCredential() {
    var mark = traffic.mark();
    ready(connect(prod.withLocalAccounts()));

    assertThat(traffic.since(mark, call -> call.service().equals("entra"))).hasSize(1);
    assertThat(operator().log()).doesNotContain(target.adminToken());
  }

  @Test
  void aKubeloginKubeconfigGetsATokenForAksWhateverAudienceItNames() {
    var kubeconfig = prod.kubeloginKubeconfig("https://management.azure.com");
    secret("kubeconfig", Map.of("config", kubeconfig.replace("\n", "\r\n")));
    ready(connect(prod, "kubeconfigSecretRef: {name: kubeconfig}"));

    assertThat(tokensSentTo(target::received))
        .isNotEmpty()
        .doesNotContainAnyElementsOf(tokensSentTo(call -> call.service().equals("arm")));
  }

  @Test
  void aKubeconfigChoosesAPrivateClustersPublicName() {
    var outside = target.alsoServeAs("127.0.200.2");
    secret(
        "kubeconfig",
        Map.of(
            "config",
            prod.withPublicName(outside.getHost())
                .kubeloginKubeconfig()
                .replace(target.endpoint().toString(), outside.toString())));

    var cluster = ready(connect(prod, "agent: null, kubeconfigSecretRef: {name: kubeconfig}"));

    assertThat(cluster.at("/status/endpoint").asText()).isEqualTo(outside.toString());
  }

  @Test
  void aKubeconfigForAnotherClusterIsRefusedBeforeAnyWrite() {
    var otherHost = sandbox.lightClusters().add();
    var other = tenant.addCluster(prod.subscription(), "Fleet", "other", otherHost);
    secret("exec", Map.of("config", other.kubeloginKubeconfig()));
    secret("inline", Map.of("value", otherHost.adminKubeconfig()));

    var cluster = connect(prod, "kubeconfigSecretRef: {name: exec}");
    assertThat(awaitReason(cluster, "KubeconfigMismatch").getMessage()).contains(prod.id());
    awaitReason(cluster.edit("spec: {kubeconfigSecretRef: {name: inline}}"), "KubeconfigMismatch");
    assertThat(writesSince(start)).isEmpty();
    assertThat(traffic.since(start, call -> call.scope().equals(otherHost.name()))).isEmpty();
  }

  @Test
  void noRightsInTheClusterNamesThePrincipalAndTheRole() {
    prod.operatorIsAdmin(false);

    assertThat(awaitReason(connect(prod), "ClusterAccessDenied").getMessage())
        .contains(tenant.application().clientId(), "RBAC Cluster Admin");
    assertThat(cloudWritesSince(start)).isEmpty();
  }

  @Test
  void aRotatedSecretIsUsedAtOnce() {
    var old = tenant.application().secret();
    tenant.application().rotateSecret();
    var cluster = connect(prod);
    assertThat(awaitReason(cluster, "CredentialsRejected").getMessage()).contains("AADSTS7000215");

    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    awaitReady(cluster);
    assertThat(operator().log() + cluster.events())
        .doesNotContain(old, tenant.application().secret());
  }

  @Test
  void withNoEtagsAPoolIsStillWrittenAndTheClustersCertificatesAreReadAgain() {
    tenant.behaviour().etags = false;
    ready(connect(prod, "agent: null"));
    var mark = traffic.mark();

    ready(
        applyCoral(
            "CoralNodePool",
            "system",
            "clusterRef: {name: prod}, name: system, size: 4, adopt: true"));
    letPass(Duration.ofMinutes(45));

    assertThat(prod.pool("system").path("count").asInt()).isEqualTo(4);
    assertThat(traffic.since(mark, call -> call.operation().contains("listClusterUserCredential")))
        .hasSize(1);
  }

  @Test
  void aClusterOfAnotherTenantIsRefused() {
    var strangers = sandbox.azure().newTenant();
    var theirs = strangers.addCluster(strangers.newSubscription(), "Fleet", "theirs", target);

    assertThat(awaitReason(connect(theirs), "WrongAccount").getMessage()).contains(tenant.id());
    assertThat(writesSince(start)).isEmpty();
  }

  @Test
  @EndToEnd
  void anAccountWithNoSecretUsesThePodsWorkloadIdentity() {
    account.edit("spec: {azure: {credentialsSecretRef: null, tenantId: null, clientId: null}}");
    var cluster = connect(prod);
    assertThat(awaitReason(cluster, "InvalidAccount").getMessage()).contains("workload identity");

    operator().kill();
    var tokenFile = sandbox.workspace().write("azure-token", tenant.application().federatedToken());
    var pod =
        Map.of(
            "AZURE_TENANT_ID", tenant.id(),
            "AZURE_CLIENT_ID", tenant.application().clientId(),
            "AZURE_FEDERATED_TOKEN_FILE", tokenFile.toString());
    try (var federated = sandbox.newOperator("federated", pod)) {
      federated.start();
      awaitReady(cluster);
    }
  }

  private Set<String> tokensSentTo(Predicate<Call> where) {
    return traffic.since(start, where).stream()
        .flatMap(exchange -> exchange.request().bearerToken().stream())
        .collect(Collectors.toSet());
  }
}
