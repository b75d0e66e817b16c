package io.coraloperator.cloud.aws;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Throttle;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.support.ProxyFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Puts one service's errors into words that name the cause and the cure. */
record Failures(
    Login login,
    String service,
    Throttle throttle,
    CloudTraffic traffic,
    Supplier<Optional<String>> caller) {
  /** AWS seldom says how long to wait. The operator's back-off adds to this. */
  private static final Duration THROTTLE_PAUSE = Duration.ofSeconds(2);

  private static final Pattern PRINCIPAL = Pattern.compile("User: (\\S+)");
  private static final Pattern ACTION = Pattern.compile("perform:? ([\\w-]+:\\w+)");
  private static final Set<String> ABSENT =
      Set.of("NoSuchEntity", "ResourceNotFoundException", "NotFoundException");
  private static final Set<String> BAD_CREDENTIALS =
      Set.of(
          "InvalidClientTokenId",
          "UnrecognizedClientException",
          "SignatureDoesNotMatch",
          "InvalidSignatureException",
          "IncompleteSignature",
          "ExpiredToken",
          "ExpiredTokenException");

  /**
   * Another writer, a lost reply or a late read. The next reconcile looks again and decides afresh.
   */
  private static final Set<String> TRANSIENT =
      Set.of(
          "EntityAlreadyExists",
          "ResourceAlreadyExistsException",
          "OperationAbortedException",
          "ConcurrentModification",
          "DeleteConflict",
          "ResourceInUseException",
          "ScalingActivityInProgress",
          "ResourceContention",
          "IDPCommunicationError");

  static boolean isAbsence(AwsServiceException e) {
    return ABSENT.contains(code(e));
  }

  void beforeCall() {
    throttle.check();
    traffic.cloudCall(login.account(), service);
  }

  Interruption explain(String operation, SdkException failure) {
    String action = service + ":" + operation;
    if (!(failure instanceof AwsServiceException e)) {
      return unanswered(action, failure);
    }
    String code = code(e);
    String said = requireNonNullElse(e.awsErrorDetails().errorMessage(), "");
    if (e.isThrottlingException() || said.contains("Request limit exceeded")) {
      traffic.cloudThrottle(login.account(), service);
      return throttle.close(retryAfter(e));
    }
    if (BAD_CREDENTIALS.contains(code)) {
      // AWS's own words can quote the session token.
      return new Problem(
          Reason.CREDENTIALS_REJECTED,
          "AWS does not accept the credentials of %s (%s). Check that %s are current, and valid in the cluster's partition and region."
              .formatted(login, code, login.source()));
    }
    if (code.startsWith("AccessDenied") || e.statusCode() == 403) {
      return denied(first(ACTION, said).orElse(action), said);
    }
    String answer = "AWS answered %s with %s: %s".formatted(action, code, sentence(said));
    if (TRANSIENT.contains(code) || isAbsence(e)) {
      return new StillWaiting(answer + " The operator looks again.");
    }
    return e.statusCode() >= 500 || e.isClockSkewException()
        ? new Problem(Reason.CLOUD_UNAVAILABLE, answer + " The operator keeps trying.")
        : new Problem(
            Reason.CLOUD_REJECTED,
            answer + " Correct that in the manifest, the CoralAccount or AWS.");
  }

  private Problem denied(String action, String said) {
    String principal = first(PRINCIPAL, said).or(caller).orElse(login.source());
    String cure =
        switch (action) {
          case "sts:AssumeRole", "sts:TagSession" ->
              "Check spec.aws.roleArn and externalId of %s. Both that role's trust policy and the principal's IAM policy must allow sts:AssumeRole, and with Pod Identity sts:TagSession too."
                  .formatted(login);
          case "sts:AssumeRoleWithWebIdentity" ->
              "Let the role in its service account's annotation eks.amazonaws.com/role-arn trust that service account. No other identity is tried.";
          default ->
              "Allow that action in an IAM policy of this principal, which %s signs in as."
                  .formatted(login);
        };
    return new Problem(
        Reason.CLOUD_ACCESS_DENIED,
        "AWS denies %s to %s. %s AWS said: %s".formatted(action, principal, cure, sentence(said)));
  }

  private Problem unanswered(String action, SdkException failure) {
    Throwable cause = requireNonNullElse(failure.getCause(), failure);
    String cure =
        cause instanceof SSLException
            ? "If its certificate is from a private authority, add that to CORAL_CA_FILE."
            : ProxyFailure.in(failure).orElse("Check the operator's network path to it.");
    return new Problem(
        Reason.CLOUD_UNAVAILABLE,
        "No answer to %s from %s (%s). %s The operator keeps trying."
            .formatted(
                action,
                requireNonNullElse(login.access().endpoint(), "AWS"),
                cause.getClass().getSimpleName(),
                cure));
  }

  private static Duration retryAfter(AwsServiceException e) {
    return e.awsErrorDetails()
        .sdkHttpResponse()
        .firstMatchingHeader("Retry-After")
        .filter(seconds -> seconds.matches("[0-9]{1,4}"))
        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
        .orElse(THROTTLE_PAUSE);
  }

  private static String code(AwsServiceException e) {
    return requireNonNullElse(e.awsErrorDetails().errorCode(), "HTTP " + e.statusCode());
  }

  private static Optional<String> first(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).findFirst();
  }

  private static String sentence(String text) {
    return text.strip().replaceFirst("[.]?$", ".");
  }
}
