package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeconfigTest extends AgentTest {
  @Test
  void readsTheSecretsOfOtherToolsAsTheyAre() {
    var cluster = readyCluster("agent: null");
    var ca = Base64.getEncoder().encodeToString(target.caPem().getBytes(UTF_8));
    var config = target.adminKubeconfig();
    List<Map<String, String>> layouts =
        List.of(
            Map.of("value", target.clientCertificateKubeconfig()),
            Map.of("kubeconfig", config, "endpoint", "ignored", "clusterCA", "ignored"),
            Map.of("value.yaml", "\uFEFF" + config.replace("\n", "\r\n")),
            Map.of(
                "only-key", config.replace(target.endpoint().toString(), target.endpoint() + "/")),
            Map.of(
                "name",
                "prod",
                "server",
                target.endpoint() + "\n",
                "config",
                "{\n\t\"bearerToken\": \"%s\",\n\t\"tlsClientConfig\": {\"insecure\": false, \"caData\": \"%s\"}\n}"
                    .formatted(target.adminToken(), ca)));

    for (var layout : layouts) {
      secret("kubeconfig", Map.of("a", "1", "b", "2"));
      assertThat(awaitReason(cluster, "InvalidSecret").getMessage())
          .contains("[a, b]", "kubeconfigSecretRef.key");
      secret("kubeconfig", layout);
      awaitReady(cluster);
    }
  }

  @Test
  void helmWorksWithAClientCertificate() {
    secret("kubeconfig", Map.of("value", target.clientCertificateKubeconfig()));

    readyCluster("");

    assertThat(revisions()).containsExactly("deployed");
  }

  @Test
  void runsNoCommandAndReadsNoFile(@TempDir Path folder) throws IOException {
    var marker = folder.resolve("marker");
    var dummy = Files.writeString(folder.resolve("dummy"), target.adminToken());
    var mark = traffic.mark();
    secret("kubeconfig", Map.of("value", "not: a kubeconfig"));
    var cluster = cluster("prod", "");

    Map.of(
            "{exec: {apiVersion: client.authentication.k8s.io/v1, command: /usr/bin/touch, args: ['%s']}}"
                .formatted(marker),
            "would run the command \"touch\"",
            "{tokenFile: '%s'}".formatted(dummy),
            "names a file in tokenFile",
            "{client-key: '%s'}".formatted(dummy),
            "names a file in client-key",
            "{auth-provider: {name: oidc}}",
            "sets auth-provider",
            "{exec: {command: aws, args: [eks, get-token]}}",
            "spec.clusterResourceId must name that EKS cluster",
            "{}",
            "neither a token nor a client certificate")
        .forEach(
            (user, complaint) -> {
              secret("kubeconfig", Map.of("value", target.kubeconfig(user)));
              awaitCondition(
                  cluster,
                  complaint,
                  it -> it.getType().equals("Stalled") && it.getMessage().contains(complaint));
            });

    assertThat(marker).doesNotExist();
    assertThat(traffic.since(mark, target::received)).isEmpty();
  }

  @Test
  void verifiesTheServersCertificate() {
    var encoder = Base64.getEncoder();
    var otherCa = encoder.encodeToString(Pki.create("other").caPem().getBytes(UTF_8));
    secret(
        "kubeconfig",
        Map.of(
            "value",
            target
                .adminKubeconfig()
                .replace(encoder.encodeToString(target.caPem().getBytes(UTF_8)), otherCa)));
    var mark = traffic.mark();

    assertThat(awaitReason(cluster("prod", ""), "InvalidKubeconfig").getMessage())
        .contains("certificate");
    assertThat(traffic.since(mark, target::received)).isEmpty();
  }

  @Test
  @EndToEnd
  void aRootThatTheOperatorTrustsDoesNotVouchForAClusterWithItsOwnCa(@TempDir Path folder)
      throws Exception {
    var roots = KeyStore.getInstance("JKS");
    roots.load(null, null);
    roots.setCertificateEntry(
        "root",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(sandbox.pki().caPem().getBytes(UTF_8))));
    var store = folder.resolve("cacerts");
    try (var file = Files.newOutputStream(store)) {
      roots.store(file, new char[0]);
    }
    var requests = new AtomicInteger();
    operator().stop();

    // The impostor's root is both the system's and CORAL_CA_FILE.
    try (var impostor =
            Server.https(
                sandbox.pki(),
                _ -> {
                  requests.incrementAndGet();
                  return Response.empty(401);
                });
        var _ =
            sandbox
                .newOperator(
                    "trusting", Map.of("JDK_JAVA_OPTIONS", "-Djavax.net.ssl.trustStore=" + store))
                .start()) {
      var kubeconfig =
          target.adminKubeconfig().replace(target.endpoint().toString(), impostor.uri().toString());
      secret("kubeconfig", Map.of("value", kubeconfig));
      var cluster = cluster("prod", "");

      assertThat(awaitReason(cluster, "InvalidKubeconfig").getMessage())
          .contains("kubeconfig's CA");
      assertThat(requests).hasValue(0);

      secret(
          "kubeconfig",
          Map.of("value", kubeconfig.replaceFirst("certificate-authority-data: .*", "")));
      awaitReason(cluster, "ClusterAccessDenied");
    }
  }

  @Test
  void deniedRightsNameThePrincipalAndHealOnceGranted() {
    var weak = target.issueToken(new ClusterHost.Principal("intern", false));
    secret("kubeconfig", Map.of("value", target.kubeconfig("{token: %s}".formatted(weak))));
    var cluster = cluster("prod", "");
    assertThat(awaitReason(cluster, "ClusterAccessDenied").getMessage())
        .contains("User \"intern\"", "ClusterRoleBinding");

    target.kubectl(
        "create", "clusterrolebinding", "intern", "--clusterrole=cluster-admin", "--user=intern");

    awaitReady(cluster);
  }

  @Test
  void anUnreachableClusterKeepsBeingTried() {
    var outage = traffic.on(target::received).disconnect();
    var cluster = cluster("prod", "");
    awaitReason(cluster, "ClusterUnreachable");
    assertThat(cluster.condition("Reconciling").orElseThrow().getStatus()).isEqualTo("True");
    assertThat(cluster.condition("AgentInstalled").orElseThrow().getStatus()).isEqualTo("Unknown");

    outage.close();

    awaitReady(cluster);
  }
}
