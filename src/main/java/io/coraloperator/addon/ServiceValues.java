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
import io.coraloperator.helm.Values;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A service's Helm values: its typed fields, and the user's free values over them. */
final class ServiceValues {

  private final InstalledService service;
  private final Lazy<Values> free;
  private final Lazy<Values> complete;

  ServiceValues(
      InstalledService service,
      CoreService definition,
      ServiceAccess cloud,
      List<String> roleSettings) {
    this.service = service;
    free = new Lazy<>(() -> free(service, cloud, roleSettings));
    complete =
        new Lazy<>(
            () -> {
              Values users = free.get();
              JsonBuilder typed = new JsonBuilder();
              definition.values(service, typed);
              cloud.values(typed);
              common(service, definition, typed);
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
        || service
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

  private static void common(InstalledService service, CoreService definition, JsonBuilder values) {
    values.set(service.upstream.serviceAccountValues() + ".name", service.serviceAccount);
    PodOptions pods = service.context.spec().pods();
    if (pods == null) {
      return;
    }
    values
        .set("image", pods.image())
        .set("resources", pods.resources())
        .set("tolerations", pods.tolerations())
        .set("priorityClassName", pods.priorityClassName())
        .set(definition.podLabelValues(), pods.labels())
        .set(service.upstream.podAnnotationValues(), pods.annotations());
    if (pods.nodeAffinity() != null && !pods.nodeAffinity().isEmpty()) {
      values.set(
          "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
          List.of(Map.of("matchExpressions", pods.nodeAffinity())));
    }
  }

  private static Values free(
      InstalledService service, ServiceAccess cloud, List<String> roleSettings) {
    AddonContext context = service.context;
    Values values =
        Values.declared(
            requireNonNullElse(context.spec().valuesFrom(), List.of()),
            context.spec().values(),
            context.resource().getMetadata().getNamespace(),
            context.run());
    String account = service.upstream.serviceAccountValues();
    if (values.covers(path(account, "name"))
        || !(at(values, path(account, "create")).asBoolean(true) || cloud.accountHasNamedRole())) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The operator sets %1$s.name and needs %1$s.create, since the service's identity is bound to them. Leave them out of the values; spec.release.serviceAccount names the account. create may be false only for an account that is annotated with spec.role.arn."
              .formatted(account));
    }
    String text = values.tree().toString().toLowerCase(Locale.ROOT);
    if (roleSettings.stream().anyMatch(setting -> text.contains(setting.toLowerCase(Locale.ROOT)))
        || !isPlain(at(values, path(account, "annotations")))) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The values may not choose an IAM role: they cannot hold %s, and %s.annotations must map plain text to plain text on one line. Name an existing role in spec.role.arn."
              .formatted(String.join(" or ", roleSettings), account));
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
