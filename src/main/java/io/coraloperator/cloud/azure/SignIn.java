package io.coraloperator.cloud.azure;

import static java.util.Objects.requireNonNullElse;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpResponse;
import com.azure.identity.AadCredentialBuilderBase;
import com.azure.identity.AzureAuthorityHosts;
import com.azure.identity.AzureCliCredentialBuilder;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.WorkloadIdentityCredentialBuilder;
import com.microsoft.aad.msal4j.MsalServiceException;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One account's principal and its Entra tokens. No default credential chain is ever run. */
final class SignIn {
  static final String PUBLIC_CLOUD = "https://management.azure.com";
  private static final Duration RENEW_BEFORE_EXPIRY = Duration.ofMinutes(5);
  private static final Pattern ENTRA_CODE = Pattern.compile("AADSTS[0-9]+[^.\\r\\n]*");

  final String account;
  final String clientId;
  final String tenantId;
  final String resourceManager;
  private final String authority;
  private final TokenCredential credential;
  private final Map<String, Mono<String>> tokens = new ConcurrentHashMap<>();

  SignIn(String account, AzureAccess access, @Nullable String secret, HttpClient http) {
    this.account = account;
    clientId = setting(access.clientId(), "AZURE_CLIENT_ID");
    tenantId = setting(access.tenantId(), "AZURE_TENANT_ID");
    resourceManager =
        requireNonNullElse(access.resourceManagerEndpoint(), PUBLIC_CLOUD).replaceAll("/+$", "");
    authority =
        requireNonNullElse(
            access.authorityHost(),
            System.getenv()
                .getOrDefault("AZURE_AUTHORITY_HOST", AzureAuthorityHosts.AZURE_PUBLIC_CLOUD));
    try {
      credential =
          secret == null
              ? configure(new WorkloadIdentityCredentialBuilder(), http)
                  .tokenFilePath(tokenFile())
                  .build()
              : configure(new ClientSecretCredentialBuilder(), http).clientSecret(secret).build();
    } catch (IllegalArgumentException malformed) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has a malformed tenantId or authorityHost in spec.azure. Correct it."
              .formatted(account));
    }
  }

  /** As whoever has run az login. */
  SignIn(String account, String resourceManager) {
    this.account = account;
    this.resourceManager = resourceManager.replaceAll("/+$", "");
    clientId = "YOUR_OBJECT_ID";
    tenantId = Search.variable("AZURE_TENANT_ID").orElse("");
    authority = "The Azure CLI";
    var cli = new AzureCliCredentialBuilder();
    Search.variable("AZURE_TENANT_ID").ifPresent(cli::tenantId);
    TokenCredential az = cli.build();
    credential =
        request ->
            az.getToken(request)
                .onErrorMap(
                    _ ->
                        new Problem(
                            Reason.CREDENTIALS_REJECTED,
                            "The Azure CLI gave no token. Run az login, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET."));
  }

  /** Callers share one request, and its token until shortly before that expires. */
  Mono<String> token(String audience) {
    return tokens.computeIfAbsent(
        audience,
        _ ->
            Mono.defer(
                    () ->
                        credential.getToken(
                            new TokenRequestContext().addScopes(audience + "/.default")))
                .timeout(Transport.DEADLINE)
                .onErrorMap(this::explain)
                .cache(SignIn::usableFor, _ -> Duration.ZERO, () -> Duration.ZERO)
                .map(AccessToken::getToken));
  }

  private static Duration usableFor(AccessToken token) {
    Duration left = token.getDurationUntilExpiration().minus(RENEW_BEFORE_EXPIRY);
    return left.isPositive() ? left : Duration.ZERO;
  }

  private <B extends AadCredentialBuilderBase<B>> B configure(B builder, HttpClient http) {
    // A pipeline of our own has none of the SDK's retries.
    return builder
        .tenantId(tenantId)
        .clientId(clientId)
        .authorityHost(authority)
        .disableInstanceDiscovery()
        .executorService(Transport.THREADS)
        .pipeline(
            new HttpPipelineBuilder().httpClient(http).policies(SignIn::failOnOutage).build());
  }

  /**
   * Shown a 5xx, MSAL sleeps, tries again, and then refuses to sign in for two minutes. A 429 comes
   * with an AADSTS code, and would pass for a refusal of the credentials.
   */
  private static Mono<HttpResponse> failOnOutage(
      HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
    return next.process()
        .flatMap(
            response -> {
              if (response.getStatusCode() < 500 && response.getStatusCode() != 429) {
                return Mono.just(response);
              }
              response.close();
              return Mono.error(new IOException("HTTP " + response.getStatusCode()));
            });
  }

  private String tokenFile() {
    String file = setting(null, "AZURE_FEDERATED_TOKEN_FILE");
    if (!Files.isReadable(Path.of(file))) {
      throw new Problem(
          Reason.CREDENTIALS_REJECTED,
          "The operator's pod cannot read %s, the token of its workload identity, which CoralAccount %s uses. Check the pod's projected volume."
              .formatted(file, account));
    }
    return file;
  }

  private String setting(@Nullable String declared, String variable) {
    String value = declared == null ? System.getenv(variable) : declared;
    if (value == null || value.isBlank()) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s needs %s, which the operator's pod does not have. Set tenantId, clientId and credentialsSecretRef in spec.azure, or give the pod Azure workload identity."
              .formatted(account, variable));
    }
    return value.strip();
  }

  private Problem explain(Throwable error) {
    if (error instanceof Problem explained) {
      return explained;
    }
    MsalServiceException refusal =
        ExceptionUtils.throwableOfType(error, MsalServiceException.class);
    Matcher code = ENTRA_CODE.matcher(refusal == null ? "" : String.valueOf(refusal.getMessage()));
    if (code.find()) {
      return new Problem(
          Reason.CREDENTIALS_REJECTED,
          "Entra refused to sign in client %s of CoralAccount %s (%s). Check tenantId and clientId, and the client secret or federated credential."
              .formatted(clientId, account, code.group()));
    }
    return Transport.noAnswer(authority, error)
        .orElseGet(
            () ->
                new Problem(
                    Reason.CLOUD_UNAVAILABLE,
                    "%s gave CoralAccount %s no token. The operator keeps trying; if this lasts, check spec.azure.authorityHost."
                        .formatted(authority, account)));
  }
}
