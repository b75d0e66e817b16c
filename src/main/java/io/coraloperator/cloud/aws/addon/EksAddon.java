package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.addon.ManagedAddonSpec;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.EksUpdate;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.cloud.aws.iam.Association;
import io.coraloperator.cloud.aws.iam.PodIdentityAgent;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.Addon;
import software.amazon.awssdk.services.eks.model.AddonPodIdentityAssociations;

/** The EKS API of one managed add-on of one cluster. */
public final class EksAddon {
  /**
   * What can be set on an add-on.
   *
   * @param podRoles by service account, the roles given by Pod Identity
   */
  public record Settings(
      String version,
      JsonNode configuration,
      Optional<String> irsaRole,
      Map<String, String> podRoles) {}

  /** An add-on as EKS has it. {@code status} is EKS's own word, such as ACTIVE. */
  public record Live(
      Settings settings,
      String status,
      String issues,
      boolean madeByOperator,
      List<String> associationIds) {
    /**
     * Such as the load balancer controller's, which refuses every Service until its pods are up.
     */
    boolean metSilentWebhook() {
      return issues.contains("failed calling webhook");
    }
  }

  /** A version that fits the cluster. */
  public record Offer(String version, boolean isDefault) {}

  /** What a version takes: its JSON Schema, and the service accounts that can have a role. */
  public record Terms(String schema, List<Need> needs) {
    List<String> serviceAccounts() {
      return needs.stream().map(Need::serviceAccount).toList();
    }
  }

  /** A service account, and the policies that EKS recommends for it. */
  public record Need(String serviceAccount, List<String> policies) {}

  /** A version's needs never change, so a settled check does not ask again. */
  private static final Cache<String, List<Need>> NEEDS =
      Caffeine.newBuilder().maximumSize(20_000).build();

  private final EksCluster cluster;
  private final Service<EksClient> eks;
  private final String clusterName;
  private final String name;

  /**
   * With no purpose, like the Pod Identity agent that a role brings along, so that either is ours.
   */
  private final Owner owner;

  public EksAddon(EksCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    eks = cluster.eks();
    clusterName = cluster.name();
    owner = new Owner(cluster, "");
  }

  /** What an add-on needs in the cluster before it can have a role by Pod Identity. */
  public static Finding podIdentityAgent(EksCluster cluster) {
    return new PodIdentityAgent(cluster).installed();
  }

  public Optional<Live> describe() {
    return eks.find(
            "DescribeAddon",
            client ->
                client
                    .describeAddon(request -> request.clusterName(clusterName).addonName(name))
                    .addon())
        .map(this::live);
  }

  public List<Offer> offers() {
    String kubernetes = cluster.kubernetesVersion();
    return eks.call(
        "DescribeAddonVersions",
        client ->
            client
                .describeAddonVersionsPaginator(
                    request -> request.addonName(name).kubernetesVersion(kubernetes))
                .addons()
                .stream()
                .flatMap(addon -> addon.addonVersions().stream())
                .map(
                    version ->
                        new Offer(
                            version.addonVersion(),
                            version.compatibilities().stream()
                                .anyMatch(
                                    fit ->
                                        kubernetes.equals(fit.clusterVersion())
                                            && Boolean.TRUE.equals(fit.defaultVersion()))))
                .toList());
  }

  public Terms terms(String version) {
    var answer =
        eks.call(
            "DescribeAddonConfiguration",
            client ->
                client.describeAddonConfiguration(
                    request -> request.addonName(name).addonVersion(version)));
    return new Terms(
        requireNonNullElse(answer.configurationSchema(), ""),
        answer.podIdentityConfiguration().stream()
            .map(
                each ->
                    new Need(each.serviceAccount(), List.copyOf(each.recommendedManagedPolicies())))
            .toList());
  }

  public List<Need> needs(String version) {
    String key = String.join(" ", cluster.arn().toString(), name, version);
    List<Need> needs = NEEDS.getIfPresent(key);
    if (needs == null) {
      needs = terms(version).needs();
      NEEDS.put(key, needs);
    }
    return needs;
  }

  public void create(Settings wanted, ManagedAddonSpec.Conflicts conflicts) {
    eks.write(
        "CreateAddon",
        client ->
            client.createAddon(
                request ->
                    request
                        .clusterName(clusterName)
                        .addonName(name)
                        .addonVersion(wanted.version())
                        .configurationValues(
                            wanted.configuration().isEmpty()
                                ? null
                                : wanted.configuration().toString())
                        .serviceAccountRoleArn(wanted.irsaRole().orElse(null))
                        .podIdentityAssociations(
                            wanted.podRoles().isEmpty() ? null : associations(wanted))
                        .resolveConflicts(conflicts.name())
                        .tags(owner.tags())));
  }

  /** Gives the update's id. EKS drops an IRSA role that is left out, and keeps anything else. */
  public String update(Settings now, Settings wanted, ManagedAddonSpec.Conflicts conflicts) {
    return eks.call(
        "UpdateAddon",
        client ->
            client
                .updateAddon(
                    request ->
                        request
                            .clusterName(clusterName)
                            .addonName(name)
                            .addonVersion(wanted.version())
                            .configurationValues(
                                wanted.configuration().isEmpty() && now.configuration().isEmpty()
                                    ? null
                                    : wanted.configuration().toString())
                            .serviceAccountRoleArn(wanted.irsaRole().orElse(null))
                            .podIdentityAssociations(
                                wanted.podRoles().equals(now.podRoles())
                                    ? null
                                    : associations(wanted))
                            .resolveConflicts(conflicts.name()))
                .update()
                .id());
  }

  public Optional<EksUpdate> describeUpdate(String id) {
    return EksUpdate.find(cluster, request -> request.addonName(name).updateId(id));
  }

  /**
   * An add-on that could not be created may have met somebody else's copy in the cluster, so what
   * runs there is preserved. EKS then keeps the associations too, and gives them to no later
   * add-on, so they go first.
   */
  public List<Change> delete(Live live) {
    boolean preserve = live.status().equals("CREATE_FAILED");
    Stream<Change> associations =
        live.associationIds().stream()
            .filter(_ -> preserve)
            .map(
                id ->
                    Change.delete(
                        "Pod Identity association %s of the %s".formatted(id, this),
                        () -> Association.delete(cluster, id)));
    Change addon =
        Change.delete(
            toString(),
            () ->
                eks.delete(
                    "DeleteAddon",
                    client ->
                        client.deleteAddon(
                            request ->
                                request
                                    .clusterName(clusterName)
                                    .addonName(name)
                                    .preserve(preserve))));
    return Stream.concat(associations, Stream.of(addon)).toList();
  }

  @Override
  public String toString() {
    return "EKS add-on " + name;
  }

  private Live live(Addon addon) {
    List<String> associationIds =
        addon.podIdentityAssociations().stream()
            .map(arn -> StringUtils.substringAfterLast(arn, '/'))
            .toList();
    Map<String, String> podRoles = new TreeMap<>();
    associationIds.stream()
        .flatMap(id -> Association.describe(cluster, id).stream())
        .forEach(found -> podRoles.put(found.serviceAccount(), found.roleArn()));
    // EKS hands the values back as JSON or as YAML, whichever it was given.
    JsonNode configuration =
        Yaml.parse(
            requireNonNullElse(addon.configurationValues(), ""),
            "The configuration of the " + this,
            Reason.CLOUD_REJECTED);
    return new Live(
        new Settings(
            addon.addonVersion(),
            configuration.isObject() ? configuration : Yaml.JSON.createObjectNode(),
            Optional.ofNullable(addon.serviceAccountRoleArn()).filter(arn -> !arn.isEmpty()),
            podRoles),
        addon.statusAsString(),
        Stream.ofNullable(addon.health())
            .flatMap(health -> health.issues().stream())
            .map(issue -> issue.codeAsString() + ": " + issue.message())
            .collect(joining(" ")),
        owner.of(addon.tags()) == Ownership.MADE,
        associationIds);
  }

  private static List<AddonPodIdentityAssociations> associations(Settings settings) {
    return settings.podRoles().entrySet().stream()
        .map(
            role ->
                AddonPodIdentityAssociations.builder()
                    .serviceAccount(role.getKey())
                    .roleArn(role.getValue())
                    .build())
        .toList();
  }
}
