package io.coraloperator.cloud.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.api.cluster.ClusterId;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.endpoints.StsEndpointProvider;

/** What {@code aws eks get-token} prints: a presigned GetCallerIdentity that names the cluster. */
final class ClusterToken {
  private ClusterToken() {}

  /**
   * Sends nothing. The URL is always the region's own STS, whatever endpoint the account has,
   * because it is EKS that calls it.
   */
  static String mint(ClusterId.Eks cluster, AwsCredentials credentials) {
    URI sts =
        StsEndpointProvider.defaultProvider()
            .resolveEndpoint(where -> where.region(Region.of(cluster.region())))
            .join()
            .url();
    SdkHttpRequest request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.GET)
            .uri(sts)
            .encodedPath("/")
            .putRawQueryParameter("Action", "GetCallerIdentity")
            .putRawQueryParameter("Version", "2011-06-15")
            .putHeader("x-k8s-aws-id", cluster.name())
            .build();
    URI signed =
        AwsV4HttpSigner.create()
            .sign(
                signing ->
                    signing
                        .request(request)
                        .identity(credentials)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sts")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, cluster.region())
                        .putProperty(
                            AwsV4HttpSigner.AUTH_LOCATION,
                            AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                        // EKS honours a token for 15 minutes, whatever this says.
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofMinutes(1)))
            .request()
            .getUri();
    return "k8s-aws-v1."
        + Base64.getUrlEncoder().withoutPadding().encodeToString(signed.toString().getBytes(UTF_8));
  }
}
