package io.coraloperator.sandbox.aws;

/**
 * An access key and the principal behind it.
 *
 * @param sessionToken empty for a user's long-lived key
 * @param iamArn the user or role, as policies and access entries name it
 * @param arn as GetCallerIdentity and error messages name it
 */
public record Caller(
    AwsAccount account,
    String accessKeyId,
    String secretAccessKey,
    String sessionToken,
    String iamArn,
    String arn) {
  static final String TAGGED = "tagged-";

  boolean hasSessionTags() {
    return sessionToken.startsWith(TAGGED);
  }
}
