package io.coraloperator.addon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.addon.service.CoreService;
import io.coraloperator.api.addon.PodOptions;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.aws.addon.EksServiceAccess;
import io.coraloperator.helm.Values;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A service's Helm values: its typed fields, and the user's free values over them. */
final class ServiceValues {
  /** The two ways in which a pod is told to take an IAM role by IRSA. */
  private static final Pattern NAMES_A_ROLE =
      Pattern.compile("(?i)" + Pattern.quote(EksServiceAccess.ROLE_ANNOTATION) + "|AWS_ROLE_ARN");

  private final InstalledService installed;
  private final Lazy<Values> free;
  private final Lazy<Values> complete;

  ServiceValues(InstalledService installed, CoreService service, ServiceAccess cloud) {
    this.installed = installed;
    free = new Lazy<>(() -> free(installed));
    complete =
        new Lazy<>(
            () -> {
              Values users = free.get();
              JsonBuilder typed = new JsonBuilder();
              service.values(installed, typed);
              cloud.values(typed);
              common(installed, service, typed);
              joinFlags(typed.node(), users.tree());
              return Values.of(typed.node()).overlay(users);
            });
  }

  Values complete() {
    return complete.get();
  }

  /** Whether a value of an existing release is declared. A default that differs from it is not. */
  boolean declares(List<String> path) {
    return free.get().covers(path)
        || installed
            .release
            .current()
            .filter(revision -> same(at(revision.values(), path), at(complete(), path)))
            .isPresent();
  }

  private static boolean same(JsonNode live, JsonNode wanted) {
    return (live.isValueNode() && wanted.isValueNode())
        ? live.asText().strip().equals(wanted.asText().strip())
        : live.equals(wanted);
  }

  private static JsonNode at(Values values, List<String> path) {
    return path.stream().reduce((JsonNode) values.tree(), JsonNode::path, (_, deeper) -> deeper);
  }

  /**
   * Helm would let the user's flags replace the typed ones, among which are filters that limit the
   * service.
   */
  private static void joinFlags(ObjectNode typed, ObjectNode users) {
    if (typed.get("extraArgs") instanceof ArrayNode flags && users.has("extraArgs")) {
      if (!(users.get("extraArgs") instanceof ArrayNode more)) {
        throw new Problem(
            Reason.INVALID_VALUES,
            "extraArgs must be a list of flags, such as [--txt-prefix=x], which is added to those of the typed fields.");
      }
      List<JsonNode> joined =
          Stream.concat(flags.valueStream(), more.valueStream()).distinct().toList();
      users.putArray("extraArgs").addAll(joined);
    }
  }

  /**
   * Whether the service account is somebody else's to keep, and carries just the role that the
   * manifest names.
   */
  private static boolean hasNamedRole(InstalledService installed) {
    return installed
        .serviceAccountAnnotation(EksServiceAccess.ROLE_ANNOTATION)
        .filter(arn -> arn.equals(installed.site.spec().roleOrDefault().arn()))
        .isPresent();
  }

  private static void common(InstalledService installed, CoreService service, JsonBuilder values) {
    values.set(installed.upstream.serviceAccountValues() + ".name", installed.serviceAccount);
    PodOptions pods = installed.site.spec().pods();
    if (pods == null) {
      return;
    }
    values
        .set("image", pods.image())
        .set("resources", pods.resources())
        .set("tolerations", pods.tolerations())
        .set("priorityClassName", pods.priorityClassName())
        .set(service.podLabelValues(), pods.labels())
        .set(installed.upstream.podAnnotationValues(), pods.annotations());
    if (pods.nodeAffinity() != null && !pods.nodeAffinity().isEmpty()) {
      values.set(
          "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
          List.of(Map.of("matchExpressions", pods.nodeAffinity())));
    }
  }

  private static Values free(InstalledService installed) {
    AddonContext site = installed.site;
    Values values =
        Values.declared(
            requireNonNullElse(site.spec().valuesFrom(), List.of()),
            site.spec().values(),
            site.resource().getMetadata().getNamespace(),
            site.context());
    String account = installed.upstream.serviceAccountValues();
    if (values.covers(path(account, "name"))
        || !(at(values, path(account, "create")).asBoolean(true) || hasNamedRole(installed))) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The operator sets %1$s.name and needs %1$s.create, since the service's identity is bound to them. Leave them out of the values; spec.release.serviceAccount names the account. create may be false only for an account that is annotated with spec.role.arn."
              .formatted(account));
    }
    if (NAMES_A_ROLE.matcher(values.tree().toString()).find()
        || !isPlain(at(values, path(account, "annotations")))) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The values may not choose an IAM role: they cannot hold %s or AWS_ROLE_ARN, and %s.annotations must map plain text to plain text on one line. Name an existing role in spec.role.arn."
              .formatted(EksServiceAccess.ROLE_ANNOTATION, account));
    }
    return values;
  }

  /** Some charts run annotations as templates, or write them unquoted. */
  private static boolean isPlain(JsonNode annotations) {
    return annotations.isMissingNode()
        || (annotations.isObject()
            && annotations
                .propertyStream()
                .allMatch(
                    entry ->
                        entry.getKey().matches("[-\\w./]+")
                            && !entry.getValue().asText().contains("{{")
                            && entry.getValue().asText().matches("\\V*")));
  }

  private static List<String> path(String parent, String key) {
    return List.of((parent + "." + key).split("\\.", -1));
  }
}
