package io.coraloperator.cloud.aws;

import io.coraloperator.api.Api;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.exception.ExceptionUtils;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * The operator pod's own credentials, from the one source that it is configured with. The SDK's
 * default chain would hide that source's failure, and go on as the node.
 */
final class PodIdentity {
  private PodIdentity() {}

  /** {@code sts} signs nothing. */
  static AwsCredentialsProvider credentials(Login login, Service<StsClient> sts) {
    if (isSet(SdkSystemSetting.AWS_ACCESS_KEY_ID)) {
      return explained(
          login,
          "the keys in its environment",
          AwsCredentialsProviderChain.of(
              SystemPropertyCredentialsProvider.create(),
              EnvironmentVariableCredentialsProvider.create()));
    }
    if (isSet(SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE)) {
      return Session.renewed(() -> byIrsa(login, sts));
    }
    if (isSet(SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_FULL_URI)
        || isSet(SdkSystemSetting.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI)) {
      return explained(
          login,
          "Pod Identity (check the add-on eks-pod-identity-agent, the association and the role's trust policy)",
          ContainerCredentialsProvider.builder().build());
    }
    if (SdkSystemSetting.AWS_EC2_METADATA_DISABLED
        .getNonDefaultStringValue()
        .filter("false"::equalsIgnoreCase)
        .isPresent()) {
      return explained(login, "its node's role", InstanceProfileCredentialsProvider.create());
    }
    if (ProfileFile.defaultProfileFile()
        .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
        .isPresent()) {
      return explained(login, "its AWS profile", ProfileCredentialsProvider.builder().build());
    }
    return () -> {
      throw new Problem(
          Reason.CREDENTIALS_REJECTED,
          "%s uses the operator pod's own AWS identity, and the pod has none. Give its service account a role by Pod Identity or IRSA and restart it, or set spec.aws.credentialsSecretRef. To use the node's role, set AWS_EC2_METADATA_DISABLED=false on the pod."
              .formatted(login));
    };
  }

  /**
   * The SDK's provider would call STS by a client of its own, without the proxy or CORAL_CA_FILE.
   */
  private static Credentials byIrsa(Login login, Service<StsClient> sts) {
    String token;
    // The kubelet replaces the token before it expires.
    try {
      token =
          Files.readString(
                  Path.of(SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValueOrThrow()))
              .strip();
    } catch (IOException unreadable) {
      throw failed(login, "IRSA", unreadable);
    }
    return sts.call(
            "AssumeRoleWithWebIdentity",
            client ->
                client.assumeRoleWithWebIdentity(
                    request ->
                        request
                            .roleArn(SdkSystemSetting.AWS_ROLE_ARN.getStringValue().orElse(null))
                            .roleSessionName(
                                SdkSystemSetting.AWS_ROLE_SESSION_NAME
                                    .getStringValue()
                                    .orElse(Api.OPERATOR))
                            .webIdentityToken(token)))
        .credentials();
  }

  private static AwsCredentialsProvider explained(
      Login login, String source, AwsCredentialsProvider provider) {
    return () -> {
      try {
        return provider.resolveCredentials();
      } catch (SdkException | IllegalStateException failure) {
        throw failed(login, source, failure);
      }
    };
  }

  private static Problem failed(Login login, String source, Exception failure) {
    return new Problem(
        Reason.CREDENTIALS_REJECTED,
        "The operator's pod got no AWS credentials for %s from %s. No other identity is tried. The cause: %s"
            .formatted(login, source, ExceptionUtils.getRootCauseMessage(failure)));
  }

  private static boolean isSet(SdkSystemSetting setting) {
    return setting.getStringValue().filter(value -> !value.isBlank()).isPresent();
  }
}
