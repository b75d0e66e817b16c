package io.coraloperator.cloud.aws;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.endpoint.DualstackEnabledProvider;
import software.amazon.awssdk.awscore.endpoint.FipsEnabledProvider;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.protocols.query.unmarshall.XmlDomParser;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.endpoints.StsEndpointProvider;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** Speaks EC2's query protocol with the SDK's signer, HTTP client and XML parser. */
final class Ec2Query implements Ec2Client {
  private final Aws aws;
  private final String region;
  private final URI endpoint;
  private final AwsCredentialsProvider credentials;

  Ec2Query(Aws aws, String region, Optional<URI> override, AwsCredentialsProvider credentials) {
    this.aws = aws;
    this.region = region;
    this.endpoint = override.orElseGet(() -> endpoint(region));
    this.credentials = credentials;
  }

  /**
   * The SDK's own settings come first. EC2's host is otherwise named as STS's is, in every
   * partition.
   */
  static URI endpoint(String region) {
    return AwsClientEndpointProvider.builder()
        .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_EC2")
        .serviceEndpointOverrideSystemProperty("aws.endpointUrlEc2")
        .serviceProfileProperty("ec2")
        .resolveFromOverrides()
        .orElseGet(() -> URI.create(stsEndpoint(region).toString().replace("://sts", "://ec2")));
  }

  @Override
  public List<Subnet> describeSubnets(List<String> ids) {
    Map<String, List<String>> form = new LinkedHashMap<>();
    form.put("Action", List.of("DescribeSubnets"));
    form.put("Version", List.of("2016-11-15"));
    for (int i = 0; i < ids.size(); i++) {
      form.put("SubnetId." + (i + 1), List.of(ids.get(i)));
    }
    return child(send(form), "subnetSet").getElementsByName("item").stream()
        .map(
            item ->
                new Subnet(
                    text(item, "subnetId"),
                    text(item, "availabilityZone"),
                    text(item, "availabilityZoneId")))
        .toList();
  }

  @Override
  public List<String> describeRegions() {
    return child(
            send(Map.of("Action", List.of("DescribeRegions"), "Version", List.of("2016-11-15"))),
            "regionInfo")
        .getElementsByName("item")
        .stream()
        .map(item -> text(item, "regionName"))
        .toList();
  }

  private static URI stsEndpoint(String region) {
    return StsEndpointProvider.defaultProvider()
        .resolveEndpoint(
            where ->
                where
                    .region(Region.of(region))
                    .useFips(
                        FipsEnabledProvider.builder()
                            .profileFile(ProfileFile::defaultProfileFile)
                            .profileName(profile())
                            .build()
                            .isFipsEnabled()
                            .orElse(false))
                    .useDualStack(
                        DualstackEnabledProvider.builder()
                            .profileFile(ProfileFile::defaultProfileFile)
                            .profileName(profile())
                            .build()
                            .isDualstackEnabled()
                            .orElse(false)))
        .join()
        .url();
  }

  private static String profile() {
    return ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
  }

  private XmlElement send(Map<String, List<String>> form) {
    ExecutableHttpRequest call = aws.http().prepareRequest(signed(form));
    var deadline =
        aws.limits()
            .scheduledExecutorService()
            .orElseThrow()
            .schedule(
                call::abort,
                aws.limits().apiCallTimeout().orElseThrow().toMillis(),
                TimeUnit.MILLISECONDS);
    try {
      HttpExecuteResponse response = call.call();
      try (InputStream stream =
          response.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
        var body = new ByteArrayInputStream(stream.readAllBytes());
        if (!response.httpResponse().isSuccessful()) {
          throw refusal(response.httpResponse(), body);
        }
        return XmlDomParser.parse(body);
      }
    } catch (IOException | UncheckedIOException e) {
      throw SdkClientException.create(
          "EC2 did not answer", e instanceof UncheckedIOException ? e.getCause() : e);
    } finally {
      deadline.cancel(false);
    }
  }

  private HttpExecuteRequest signed(Map<String, List<String>> form) {
    // The form is percent-encoded, so each character is one byte.
    String body = SdkHttpUtils.encodeAndFlattenFormData(form).orElseThrow();
    SdkHttpRequest request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint)
            .putHeader("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
            .putHeader("Content-Length", String.valueOf(body.length()))
            .build();
    SignedRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                signing ->
                    signing
                        .request(request)
                        .payload(ContentStreamProvider.fromUtf8String(body))
                        .identity(credentials.resolveCredentials())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "ec2")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region));
    return HttpExecuteRequest.builder()
        .request(signed.request())
        .contentStreamProvider(signed.payload().orElseThrow())
        .build();
  }

  private static AwsServiceException refusal(SdkHttpResponse response, InputStream body) {
    XmlElement error = errorIn(body);
    return AwsServiceException.builder()
        .statusCode(response.statusCode())
        .clockSkew(Duration.ZERO)
        .awsErrorDetails(
            AwsErrorDetails.builder()
                .sdkHttpResponse(response)
                .errorCode(StringUtils.trimToNull(text(error, "Code")))
                .errorMessage(text(error, "Message"))
                .build())
        .build();
  }

  /** A proxy's error page need not be XML, and its status still says what went wrong. */
  private static XmlElement errorIn(InputStream body) {
    try {
      return child(child(XmlDomParser.parse(body), "Errors"), "Error");
    } catch (SdkClientException notXml) {
      return XmlElement.empty();
    }
  }

  private static XmlElement child(XmlElement parent, String name) {
    return parent.getElementsByName(name).stream().findFirst().orElseGet(XmlElement::empty);
  }

  private static String text(XmlElement parent, String name) {
    return requireNonNullElse(child(parent, name).textContent(), "");
  }
}
