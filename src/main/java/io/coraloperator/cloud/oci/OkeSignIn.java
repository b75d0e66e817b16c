package io.coraloperator.cloud.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.oracle.bmc.containerengine.model.CreateClusterKubeconfigContentDetails;
import com.oracle.bmc.containerengine.requests.CreateKubeconfigRequest;
import com.oracle.bmc.model.BmcException;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;

/** Where an OKE cluster's API server is, and the token that it takes. */
final class OkeSignIn {
  private OkeSignIn() {}

  /** The server and its CA, read once for each revision of the cluster. */
  static ClusterAccess endpoint(OkeCluster cluster, ClusterFacts facts) {
    String key = cluster.ocid() + " " + facts.revision();
    ClusterAccess known = cluster.clients.endpoints.getIfPresent(key);
    if (known == null) {
      known = reported(cluster, facts);
      cluster.clients.endpoints.put(key, known);
    }
    return known;
  }

  /**
   * The URL of a signed request that is never sent, as {@code oci ce cluster generate-token} makes.
   */
  static String token(OkeCluster cluster) {
    var url =
        URI.create(
            "https://containerengine.%s.%s/cluster_request/%s"
                .formatted(
                    cluster.region.name(),
                    cluster.region.realm().getSecondLevelDomain(),
                    cluster.ocid()));
    // An instance principal may have to renew its session first.
    Map<String, String> signed =
        cluster
            .containerEngine()
            .guard(
                new Operation("GenerateToken", cluster.subject(), "use clusters"),
                () -> cluster.clients.login.signer().signRequest(url, "GET", Map.of(), null));
    String query =
        Stream.of("authorization", "date")
            .map(
                header ->
                    header + "=" + URLEncoder.encode(requireNonNull(signed.get(header)), UTF_8))
            .collect(joining("&"));
    return Base64.getUrlEncoder().encodeToString((url + "?" + query).getBytes(UTF_8));
  }

  private static ClusterAccess reported(OkeCluster cluster, ClusterFacts facts) {
    var endpoint =
        facts.hosts().keySet().stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.CLUSTER_UNREACHABLE,
                        "OKE reports no API server for %s yet. The operator keeps trying."
                            .formatted(cluster.ocid())));
    var request =
        CreateKubeconfigRequest.builder()
            .clusterId(cluster.ocid())
            .createClusterKubeconfigContentDetails(
                CreateClusterKubeconfigContentDetails.builder()
                    .tokenVersion("2.0.0")
                    .endpoint(endpoint)
                    .build())
            .build();
    String kubeconfig =
        cluster
            .containerEngine()
            .call(
                new Operation("CreateKubeconfig", cluster.subject(), "use clusters"),
                oke -> {
                  try (InputStream body = oke.createKubeconfig(request).getInputStream()) {
                    return Text.of(body.readAllBytes());
                  } catch (IOException cutShort) {
                    throw new BmcException(false, "the answer was cut short", cutShort, null);
                  }
                });
    return ClusterAccess.serverIn(kubeconfig, "OCI's answer for " + cluster.ocid());
  }
}
