package io.coraloperator.cloud.aws;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** One SDK client. Every call goes through here, and fails only with a {@link Problem}. */
public final class Service<C> {
  private final AwsCredentialsProvider credentials;
  private final Failures failures;
  private final Supplier<C> client;

  public Service(AwsCredentialsProvider credentials, Failures failures, Supplier<C> client) {
    this.credentials = credentials;
    this.failures = failures;
    this.client = client;
  }

  /** A listing must read all of its pages inside {@code request}. */
  public <T> T call(String operation, Function<C, T> request) {
    // A failure to sign in is reported as itself, not as a failure of this operation.
    credentials.resolveCredentials();
    failures.beforeCall();
    try {
      return request.apply(client.get());
    } catch (SdkException e) {
      throw failures.explain(operation, e);
    }
  }

  /** Empty if the object, or what it belongs to, does not exist. */
  public <T> Optional<T> find(String operation, Function<C, T> request) {
    return call(
        operation,
        sdk -> {
          try {
            return Optional.of(request.apply(sdk));
          } catch (AwsServiceException e) {
            if (Failures.isAbsence(e)) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  public void write(String operation, Function<C, ?> request) {
    call(operation, request);
  }

  /** Done, too, if there is nothing left to delete. */
  public void delete(String operation, Function<C, ?> request) {
    find(operation, request);
  }
}
