package io.coraloperator.cloud.aws;

import io.coraloperator.api.SecretRef;
import io.coraloperator.api.account.AwsAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.StoredSecret;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * All that decides who the operator is in AWS. An edit of the account or of its Secret gives
 * another login, and so new clients.
 *
 * @param account the CoralAccount's name
 * @param keys null for the operator pod's own identity
 */
record Login(String account, AwsAccess access, @Nullable AwsCredentials keys) {

  static Login of(CoralAccount account, RunContext context) {
    String name = account.getMetadata().getName();
    AwsAccess access = account.getSpec().aws();
    if (access == null) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has no spec.aws. Add it ({} uses the operator pod's own identity), or name another account in spec.accountRef."
              .formatted(name));
    }
    SecretRef ref = access.credentialsSecretRef();
    return new Login(
        name, access, ref == null ? null : keysIn(context.secret(ref.namespace(), ref.name())));
  }

  /** Where a person finds these credentials. */
  String source() {
    SecretRef ref = access.credentialsSecretRef();
    return ref == null
        ? "the operator pod's own identity"
        : "the keys in Secret %s/%s".formatted(ref.namespace(), ref.name());
  }

  private static AwsCredentials keysIn(StoredSecret secret) {
    String id = secret.require("AWS_ACCESS_KEY_ID");
    String key = secret.require("AWS_SECRET_ACCESS_KEY");
    Optional<String> token = secret.find("AWS_SESSION_TOKEN");
    if (!(id + key + token.orElse("")).matches("\\p{Graph}+")) {
      throw new Problem(
          Reason.INVALID_SECRET,
          secret
              + " has spaces, line breaks or other stray characters inside an AWS key. Store each key alone, on one line.");
    }
    return token.isPresent()
        ? AwsSessionCredentials.create(id, key, token.get())
        : AwsBasicCredentials.create(id, key);
  }

  @Override
  public String toString() {
    return "CoralAccount " + account;
  }
}
