package io.coraloperator.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.addon.service.CoreService;
import io.coraloperator.api.addon.PodOptions;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.helm.values.ReleaseValues;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A service's Helm values: its typed fields, and the user's free values over them. */
final class ServiceValues {

  final ReleaseValues all;
  private final InstalledService service;
  private final Lazy<Values> free;

  ServiceValues(
      InstalledService service,
      CoreService definition,
      ServiceAccess cloud,
      List<String> roleSettings) {
    this.service = service;
    ValueSources sources = service.sources();
    free = new Lazy<>(() -> checked(sources.read(), service, cloud, roleSettings));
    all =
        new ReleaseValues(
            service.release,
            sources,
            () -> {
              JsonBuilder typed = new JsonBuilder();
              definition.values(service, typed);
              cloud.values(typed);
              common(service, definition, typed);
              affinity(service, cloud, typed);
              return typed.node();
            },
            typed -> Values.of(typed).overlay(joinFlags(typed, free.get())),
            (recorded, typed) ->
                cloud
                    .valueOfPools()
                    .filter(
                        key ->
                            !(Read.of(free) instanceof Read.Found(Values users)
                                && users.tree().has(key)))
                    .map(key -> recorded.with(key, typed.get().path(key)))
                    .orElse(recorded));
  }

  /** Whether a value of an existing release is declared. A default that differs from it is not. */
  boolean declares(List<String> path) {
    return free.get().covers(path)
        || service
            .release
            .current()
            .filter(revision -> same(revision.values().at(path), all.declared().at(path)))
            .isPresent();
  }

  private static boolean same(JsonNode live, JsonNode wanted) {
    return (live.isValueNode() && wanted.isValueNode())
        ? live.asText().strip().equals(wanted.asText().strip())
        : live.equals(wanted);
  }

  /**
   * Helm would let the user's flags replace the typed ones, among which are filters that limit the
   * service.
   */
  private static Values joinFlags(ObjectNode typed, Values users) {
    if (!(typed.get("extraArgs") instanceof ArrayNode flags) || !users.tree().has("extraArgs")) {
      return users;
    }
    if (!(users.tree().get("extraArgs") instanceof ArrayNode more)) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "extraArgs must be a list of flags, such as [--txt-prefix=x], which is added to those of the typed fields.");
    }
    return users.with(
        "extraArgs",
        Yaml.JSON
            .createArrayNode()
            .addAll(Stream.concat(flags.valueStream(), more.valueStream()).distinct().toList()));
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
  }

  private static void affinity(InstalledService service, ServiceAccess cloud, JsonBuilder values) {
    List<PodOptions.NodeRequirement> required =
        Stream.concat(
                Optional.ofNullable(service.context.spec().pods())
                    .map(PodOptions::nodeAffinity)
                    .orElse(List.of())
                    .stream(),
                cloud.nodeRequirements().stream())
            .distinct()
            .toList();
    if (!required.isEmpty()) {
      values.set(
          "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
          List.of(Map.of("matchExpressions", required)));
    }
  }

  private static Values checked(
      Values values, InstalledService service, ServiceAccess cloud, List<String> roleSettings) {
    String account = service.upstream.serviceAccountValues();
    if (values.covers(path(account, "name"))
        || !(values.at(path(account, "create")).asBoolean(true) || cloud.accountHasNamedRole())) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The operator sets %1$s.name and needs %1$s.create, since the service's identity is bound to them. Leave them out of the values; spec.release.serviceAccount names the account. create may be false only for an account that is annotated with spec.role.arn."
              .formatted(account));
    }
    String text = values.tree().toString().toLowerCase(Locale.ROOT);
    if (roleSettings.stream().anyMatch(setting -> text.contains(setting.toLowerCase(Locale.ROOT)))
        || !isPlain(values.at(path(account, "annotations")))) {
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
