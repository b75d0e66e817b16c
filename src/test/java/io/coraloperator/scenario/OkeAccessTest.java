package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.oci.OciError;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;

/** Signing in to OCI, and reaching an OKE cluster through it. */
@SmallChart
@Quick
class OkeAccessTest extends OkeSandboxTest {
  @Test
  void installsTheAgentWithNoIdentityAndOutlivesTheCluster() {
    tokenSecret("token");
    secret("kubeconfig", Map.of("config", oke.execKubeconfig()));
    var mark = traffic.mark();
    var cluster =
        applyCluster("kubeconfigSecretRef: {name: kubeconfig}", "agent: " + agentSpec("token"));
    awaitReady(cluster);

    assertThat(target.agentCredential()).isPresent();
    assertThat(cluster.at("/status/conditions").toString()).doesNotContain("IdentityReady");
    assertThat(target.helm("get", "values", "coral-agent", "-n", "default"))
        .doesNotContain("clusterResourceId", "serviceAccount");
    assertThat(ociCalls(mark))
        .containsOnly("GetCluster", "CreateKubeconfig")
        .containsOnlyOnce("CreateKubeconfig");

    oke.delete();
    cluster.delete();
    await(
        "the cluster to be suspected gone",
        () -> cluster.at("/status/disconnect/notFoundSince").isTextual());
    awaitGone(cluster);
  }

  @Test
  void countsAClusterAsGoneOnlyWhenOciSaysMoreThan404() {
    var cluster = applyCluster();
    awaitReady(cluster);

    tenancy.deny("GetCluster");
    assertThat(failure(cluster, "CloudAccessDenied"))
        .contains(tenancy.user(), "GetCluster", "use clusters");

    oke.delete();
    oke.purge();
    // A new key means new clients, which remember nothing.
    tenancy.rotateKey();
    secret("oci", tenancy.secretData());
    tenancy.deny("ListClusters");
    assertThat(failure(cluster, "CloudAccessDenied")).contains("ListClusters");

    tenancy.allowAll();
    assertThat(failure(cluster, "ClusterNotFound")).contains(oke.id());
  }

  @Test
  void aKubeconfigChoosesThePrivateEndpoint() {
    var inside = target.alsoServeAs("127.0.200.1");
    oke.setPrivateEndpoint(inside);
    secret(
        "kubeconfig",
        Map.of(
            "config",
            oke.execKubeconfig().replace(target.endpoint().toString(), inside.toString())));

    var cluster = applyCluster("kubeconfigSecretRef: {name: kubeconfig}");

    awaitReady(cluster);
    assertThat(cluster.at("/status/endpoint").asText()).isEqualTo(inside.toString());
  }

  @Test
  void aClusterOfAnotherTenancyIsNotGone() {
    secret("oci", sandbox.oci().newTenancy().secretData());
    assertThat(awaitStalled(applyCluster()).getReason()).isEqualTo("CloudAccessDenied");
  }

  @Test
  void readsTheApiKeyAsPeopleSaveIt() throws IOException {
    var cluster = applyCluster();
    var config = tenancy.secretData().get("config");
    var pem = tenancy.keyPem();
    for (var saved :
        List.of(
            Map.of(
                "config",
                "\uFEFF" + config.replace("\n", "\r\n"),
                "oci_api_key.pem",
                "\uFEFF" + pem.replace("\n", "\r\n"),
                "old.pem",
                sandbox.pki().client("other").keyPem()),
            Map.of(
                "tenancy",
                tenancy.id() + "\n",
                "user",
                tenancy.user().toUpperCase(Locale.ROOT),
                "privatekey",
                pem,
                "passphrase",
                ""),
            Map.of(
                "OCI_CLI_TENANCY",
                tenancy.id(),
                "OCI_CLI_USER",
                tenancy.user(),
                "OCI_CLI_KEY_CONTENT",
                pem.replace("\n", "\\n")),
            Map.of(
                "config",
                config + "pass_phrase=open-sesame\n",
                "key",
                encryptedKey("open-sesame")))) {
      secret("oci", saved);
      reconcile(cluster);
      awaitReady(cluster);
    }

    secret(
        "oci",
        Map.of("config", config + "pass_phrase=not-the-one\n", "key", encryptedKey("open-sesame")));
    assertThat(failure(cluster, "InvalidSecret")).contains("passphrase is missing or wrong");
    secret("oci", Map.of("config", config + "not-the-one\n", "key", pem));
    assertThat(failure(cluster, "InvalidSecret")).contains("not an OCI config file");
    secret("oci", Map.of("config", config));
    assertThat(failure(cluster, "InvalidSecret")).contains("0 private keys");
    assertThat(operator().log() + cluster.get()).doesNotContain("not-the-one", "open-sesame");

    secret("oci", tenancy.secretData());
    tenancy.rotateKey();
    assertThat(failure(cluster, "CredentialsRejected")).contains("API key is uploaded");
    secret("oci", tenancy.secretData());
    awaitReady(cluster);
  }

  @Test
  void namesEachFaultAndLeavesRetriesToTheEngine() {
    var cluster = applyCluster();
    awaitReady(cluster);
    var faults =
        Map.of(
            "CloudUnavailable", new OciError(503, "ServiceUnavailable", "Try later"),
            "CloudThrottled",
                new OciError(429, "TooManyRequests", "Too many requests for the user"));
    faults.forEach(
        (reason, error) -> {
          // A retry by the SDK would get past a single fault, and no condition would show it.
          traffic.on(oci("GetCluster")).times(1).answer(error.response());
          failure(cluster, reason);
          awaitReady(cluster);
        });
    try (var _ = traffic.on(oci("GetCluster")).disconnect()) {
      assertThat(failure(cluster, "CloudUnavailable")).contains("did not answer");
    }

    // A time that OCI names holds even a reconcile that is asked for, beyond the usual pause.
    var mark = traffic.mark();
    traffic
        .on(oci("GetCluster"))
        .times(1)
        .answer(faults.get("CloudThrottled").response().withHeader("Retry-After", "3600"));
    failure(cluster, "CloudThrottled");
    letPass(Duration.ofSeconds(10));
    failure(cluster, "CloudThrottled");
    assertThat(traffic.since(mark, oci("GetCluster")).getLast().status()).isEqualTo(429);
  }

  @Test
  void theSimulatorRefusesARequestThatWasChangedAfterSigning() {
    var mark = traffic.mark();
    awaitReady(applyCluster());
    var signed = traffic.since(mark, oci("CreateKubeconfig")).getFirst().request();
    assertThat(tenancy.signed(signed)).isTrue();
    assertThat(
            List.of(
                new Request(
                    "POST",
                    URI.create(signed.uri() + "?x=1"),
                    signed.headers(),
                    signed.body(),
                    Optional.empty()),
                new Request(
                    "POST",
                    signed.uri(),
                    signed.headers(),
                    "{}".getBytes(UTF_8),
                    Optional.empty())))
        .noneMatch(tenancy::signed);
  }

  private String failure(KubeObject cluster, String reason) {
    reconcile(cluster);
    return awaitReason(cluster, reason).getMessage();
  }

  /** As {@code openssl genrsa -aes128} and {@code oci setup keys} write it. */
  private String encryptedKey(String passphrase) throws IOException {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(
          tenancy.apiKey().getPrivate(),
          new JcePEMEncryptorBuilder("AES-128-CBC")
              .setProvider(new BouncyCastleProvider())
              .build(passphrase.toCharArray()));
    }
    return text.toString();
  }
}
