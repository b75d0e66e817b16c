package io.coraloperator.cloud.survey;

import io.coraloperator.api.SecretRef;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Where to look. What is left out comes from the SDK's usual variables and files.
 *
 * @param scopes subscriptions or compartments; empty for all
 * @param credentials the Secret that the CoralAccount is to name; empty for the operator pod's own
 *     identity
 */
public record Search(
    List<String> regions,
    boolean allRegions,
    List<String> scopes,
    Optional<String> profile,
    Optional<String> endpoint,
    Optional<SecretRef> credentials) {
  /** The first of these environment variables that is set. */
  public static Optional<String> variable(String... names) {
    return Stream.of(names)
        .map(System::getenv)
        .filter(StringUtils::isNotBlank)
        .map(String::strip)
        .findFirst();
  }
}
