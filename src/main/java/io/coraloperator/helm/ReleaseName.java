package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Optional;

/** Where Helm keeps a release. */
public record ReleaseName(String namespace, String name) {
  public ReleaseName {
    // Names can come from annotations in a target, and go on helm's command line.
    if (!(namespace + "/" + name).matches("[a-z0-9][-a-z0-9]{0,62}/[a-z0-9][-a-z0-9.]{0,52}")) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "\"%s/%s\" is not the name of a Helm release. Correct the object that names it."
              .formatted(namespace, name));
    }
  }

  /** The release that Helm's annotations on an object name. */
  public static Optional<ReleaseName> owning(JsonNode object) {
    JsonNode annotations = object.at("/metadata/annotations");
    return annotations.has("meta.helm.sh/release-name")
        ? Optional.of(
            new ReleaseName(
                annotations.path("meta.helm.sh/release-namespace").asText(),
                annotations.path("meta.helm.sh/release-name").asText()))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return "Helm release " + namespace + "/" + name;
  }
}
