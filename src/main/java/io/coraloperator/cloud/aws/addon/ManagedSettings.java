package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.addon.ManagedAddonSpec;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Versions;
import io.coraloperator.yaml.Yaml;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a manifest asks of a managed add-on, given what EKS offers and has. */
final class ManagedSettings {
  private final AddonContext context;
  private final ManagedAddonSpec spec;
  private final EksAddon api;
  private final Optional<EksAddon.Live> live;
  private final String version;
  private final Lazy<EksAddon.Terms> terms;

  ManagedSettings(
      AddonContext context, ManagedAddonSpec spec, EksAddon api, Optional<EksAddon.Live> live) {
    this.context = context;
    this.spec = spec;
    this.api = api;
    this.live = live;
    String resolved =
        live.map(found -> found.settings().version())
            .filter(
                current ->
                    spec.version() == null
                        || context.run().holdsChange()
                        || current.equals(spec.version()))
            .orElseGet(() -> resolve(spec, api));
    version = resolved;
    terms = new Lazy<>(() -> api.terms(resolved));
  }

  /** An adopted add-on keeps the configuration and the role that the manifest does not speak of. */
  EksAddon.Settings wanted(RecommendedRole recommended) {
    EksAddon.Settings base =
        live.filter(found -> !found.madeByOperator())
            .map(EksAddon.Live::settings)
            .orElseGet(
                () ->
                    new EksAddon.Settings(
                        version, Yaml.JSON.createObjectNode(), Optional.empty(), Map.of()));
    JsonNode configuration =
        spec.configuration() == null
            ? base.configuration()
            : ValueSources.inline(spec.configuration(), "spec.managed.configuration");
    AddonRole role = context.spec().roleOrDefault();
    String arn = role.arn();
    if (arn == null) {
      return new EksAddon.Settings(
          version,
          configuration,
          base.irsaRole(),
          live.map(EksAddon.Live::madeByOperator).orElse(true)
              ? recommended.podRoles(version)
              : base.podRoles());
    }
    EksAddons.cluster(context).get().requireAllowed(arn, "spec.role.arn");
    boolean irsa =
        role.identity() == null
            ? base.irsaRole().isPresent()
            : role.identity() == EksOptions.Identity.IRSA;
    Map<String, String> podRoles = new TreeMap<>(base.podRoles());
    if (!irsa) {
      podRoles.put(serviceAccount(), arn);
    } else if (!podRoles.isEmpty()) {
      podRoles.remove(serviceAccount());
    }
    return new EksAddon.Settings(
        version, configuration, irsa ? Optional.of(arn) : Optional.empty(), podRoles);
  }

  void check(JsonNode configuration) {
    if (!configuration.isEmpty()) {
      ConfigurationSchema.check(configuration, terms.get().schema(), spec.name() + " " + version);
    }
  }

  /** Empty if both mean the same. */
  List<FieldChange> changes(EksAddon.Settings wanted) {
    Optional<EksAddon.Settings> now = live.map(EksAddon.Live::settings);
    List<FieldChange> fields =
        new ArrayList<>(
            List.of(
                FieldChange.of(
                    "version", now.map(EksAddon.Settings::version).orElse(null), wanted.version()),
                FieldChange.of(
                    "serviceAccountRoleArn",
                    now.flatMap(EksAddon.Settings::irsaRole).orElse(null),
                    wanted.irsaRole().orElse(null)),
                FieldChange.of(
                    "podIdentityAssociations",
                    new TreeMap<>(now.map(EksAddon.Settings::podRoles).orElse(Map.of())),
                    new TreeMap<>(wanted.podRoles()))));
    fields.removeIf(field -> Objects.equals(field.from(), field.to()));
    compare(
        "configuration",
        now.map(EksAddon.Settings::configuration).orElseGet(Yaml.JSON::createObjectNode),
        wanted.configuration(),
        fields);
    return fields;
  }

  private static void compare(
      String path, JsonNode now, JsonNode wanted, List<FieldChange> fields) {
    if (now.isObject() && wanted.isObject()) {
      Stream.concat(wanted.propertyStream(), now.propertyStream())
          .map(Map.Entry::getKey)
          .distinct()
          .forEach(key -> compare(path + "." + key, now.path(key), wanted.path(key), fields));
    } else if (!now.equals(ManagedSettings::asData, wanted)) {
      // What EKS has may have been set elsewhere, and may hold a key.
      fields.add(
          FieldChange.of(
              path,
              now.isMissingNode() ? null : FieldChange.HIDDEN,
              wanted.isMissingNode() ? null : wanted));
    }
  }

  /** A block of text that ends a YAML document loses its final newline in EKS. */
  private static int asData(JsonNode a, JsonNode b) {
    if (a.isNumber() && b.isNumber()) {
      return a.decimalValue().compareTo(b.decimalValue());
    }
    if (a.isTextual() && b.isTextual()) {
      return a.asText().stripTrailing().compareTo(b.asText().stripTrailing());
    }
    return a.equals(b) ? 0 : 1;
  }

  private String serviceAccount() {
    return Optional.ofNullable(spec.serviceAccount())
        .or(
            () ->
                Optional.of(terms.get().serviceAccounts())
                    .filter(names -> names.size() == 1)
                    .map(List::getFirst))
        .orElseThrow(
            () ->
                new Problem(
                    Reason.INVALID_SPEC,
                    "EKS names no single service account for Pod Identity in the %s, but %s. Set spec.managed.serviceAccount, or set spec.role.identity to IRSA."
                        .formatted(api, terms.get().serviceAccounts())));
  }

  private static String resolve(ManagedAddonSpec spec, EksAddon api) {
    List<EksAddon.Offer> offers =
        api.offers().stream()
            .sorted(Comparator.comparing(EksAddon.Offer::version, Versions::compare).reversed())
            .toList();
    if (offers.isEmpty()) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "There is no %s for this cluster's Kubernetes version. aws eks describe-addon-versions lists the names."
              .formatted(api));
    }
    String asked = requireNonNullElse(spec.version(), "default");
    return offers.stream()
        .filter(
            offer ->
                asked.equals("latest")
                    || (asked.equals("default")
                        ? offer.isDefault()
                        : offer.version().equals(asked)))
        .map(EksAddon.Offer::version)
        .findFirst()
        .orElseThrow(
            () ->
                new Problem(
                    Reason.INVALID_SPEC,
                    "The %s has no version \"%s\" for this cluster's Kubernetes version. Set spec.managed.version to one that it has, such as %s."
                        .formatted(
                            api,
                            asked,
                            offers.stream()
                                .limit(5)
                                .map(EksAddon.Offer::version)
                                .collect(joining(", ")))));
  }
}
