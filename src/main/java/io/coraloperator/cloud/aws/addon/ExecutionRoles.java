package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.Api;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The roles that may have the Fargate logging policy, so that one dropped from the manifest loses
 * it. IAM cannot be asked who has an inline policy, and the roles are not the operator's to tag, so
 * they are listed on the logging namespace, which is never deleted.
 */
final class ExecutionRoles {
  private static final String ANNOTATION = Api.GROUP + "/execution-roles";

  private final AddonContext context;
  private final ObjectId namespace;
  private final Lazy<List<String>> recorded = new Lazy<>(this::read);

  ExecutionRoles(AddonContext context, String namespace) {
    this.context = context;
    this.namespace = ObjectId.of(Namespace.class, "", namespace);
  }

  /** The recorded roles, and these. */
  List<String> and(List<String> more) {
    return union(recorded.get().isEmpty() ? inStatus() : recorded.get(), more);
  }

  /** The same, as far as it is known of a cluster that is gone. */
  List<String> lastKnownAnd(List<String> more) {
    return union(inStatus(), more);
  }

  Finding record(List<String> arns) {
    List<String> wanted = union(arns, List.of());
    if (wanted.equals(recorded.get())) {
      return Finding.FINE;
    }
    return Finding.needed(
        Change.record(
            context.live().describe(namespace),
            () -> {
              context.live().annotate(namespace, ANNOTATION, String.join(" ", wanted));
              recorded.set(wanted);
            }));
  }

  /** What status shows. It reads nothing. */
  List<String> known() {
    return recorded.known().filter(arns -> !arns.isEmpty()).orElseGet(this::inStatus);
  }

  private List<String> read() {
    return List.of(
        StringUtils.split(
            context
                .live()
                .get(namespace)
                .map(found -> found.at("/metadata/annotations").path(ANNOTATION).asText())
                .orElse("")));
  }

  /** Release 0.1.0 kept the list nowhere else. */
  private List<String> inStatus() {
    return Objects.requireNonNullElse(
        context.resource().lastStatus().executionRoleArns(), List.of());
  }

  private static List<String> union(List<String> some, List<String> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().sorted().toList();
  }
}
