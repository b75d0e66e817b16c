package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Chooses how helm writes a release's objects, so that what a new manifest drops really goes. */
final class ApplyMethod {
  private static final String OWNER = "/f:metadata/f:annotations/f:meta.helm.sh~1release-name";

  private ApplyMethod() {}

  /**
   * Server-side apply removes only fields that it alone has written, so it needs a history of its
   * own.
   */
  static Helm.Apply after(Release release, List<Revision> revisions) {
    release.live().awaitReadAhead();
    boolean serverSide =
        revisions.stream()
                .allMatch(
                    revision ->
                        revision.applied() == Helm.Apply.SERVER_SIDE && !revision.needsClientSide())
            && revisions.stream()
                .flatMap(revision -> revision.objects().stream())
                .flatMap(object -> release.live().get(release.idOf(object)).stream())
                .flatMap(object -> object.at("/metadata/managedFields").valueStream())
                .noneMatch(ApplyMethod::isAnotherHelm);
    return serverSide ? Helm.Apply.SERVER_SIDE : Helm.Apply.CLIENT_SIDE;
  }

  /** Terraform's provider and Flux have helm built in, under names of their own. */
  private static boolean isAnotherHelm(JsonNode fields) {
    return fields.path("manager").asText().equals("helm")
        ? fields.path("operation").asText().equals("Update")
        : !fields.path("fieldsV1").at(OWNER).isMissingNode();
  }
}
