package io.coraloperator.api.addon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.IgnoredDrift;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.ValuesSource;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One add-on, and the fields that the services with a chart share. */
@ValidationRule(value = Lifecycle.INTERVAL_RULE, message = Lifecycle.INTERVAL_MESSAGE)
@ValidationRule(
    value =
        "[has(self.managed), has(self.fluentBit), has(self.fargateLogging), has(self.loadBalancerController), has(self.externalDns), has(self.clusterAutoscaler), has(self.cloudWatchAgent), has(self.priorityClasses), has(self.serviceDnsMappings), has(self.helm)].filter(set, set).size() == 1",
    message =
        "set exactly one of managed, fluentBit, fargateLogging, loadBalancerController, externalDns, clusterAutoscaler, cloudWatchAgent, priorityClasses, serviceDnsMappings and helm; {} gives a service its defaults")
@ValidationRule(
    value =
        "has(self.managed) == has(oldSelf.managed) && has(self.fluentBit) == has(oldSelf.fluentBit) && has(self.fargateLogging) == has(oldSelf.fargateLogging) && has(self.loadBalancerController) == has(oldSelf.loadBalancerController) && has(self.externalDns) == has(oldSelf.externalDns) && has(self.clusterAutoscaler) == has(oldSelf.clusterAutoscaler) && has(self.cloudWatchAgent) == has(oldSelf.cloudWatchAgent) && has(self.priorityClasses) == has(oldSelf.priorityClasses) && has(self.serviceDnsMappings) == has(oldSelf.serviceDnsMappings) && has(self.helm) == has(oldSelf.helm)",
    message = "which add-on this is cannot change; create another CoralAddon")
@ValidationRule(
    value =
        "has(self.release) ? has(oldSelf.release) && self.release == oldSelf.release : !has(oldSelf.release)",
    message = "release cannot change; delete this CoralAddon and create another")
@ValidationRule(
    value =
        "has(self.helm) || has(self.fluentBit) || has(self.loadBalancerController) || has(self.externalDns) || has(self.clusterAutoscaler) || has(self.cloudWatchAgent) || !(has(self.chart) || has(self.release) || has(self.pods) || has(self.values) || has(self.valuesFrom) || has(self.ignoreDrift))",
    message =
        "chart, release, pods, values, valuesFrom and ignoreDrift are only for a service that has a chart, or for helm")
@ValidationRule(
    value =
        "!has(self.helm) || (has(self.chart) && has(self.chart.repository) && has(self.chart.name) && has(self.chart.version))",
    message = "helm needs chart.repository, chart.name and chart.version")
@ValidationRule(
    value =
        "!has(self.helm) || !has(self.chart) || !has(self.chart.name) || (has(self.release) && has(self.release.name)) || self.chart.name.matches('^[a-z0-9]([-a-z0-9]{0,51}[a-z0-9])?$')",
    message = "this chart's name cannot be a release's; set release.name")
@ValidationRule(
    value =
        "!has(self.helm) || (has(self.release) && has(self.release.name)) || !has(self.chart) || !has(oldSelf.chart) || !has(self.chart.name) || !has(oldSelf.chart.name) || self.chart.name == oldSelf.chart.name",
    message =
        "chart.name also names the release here, so it cannot change; create another CoralAddon")
@ValidationRule(
    value = "!has(self.helm) || !has(self.pods)",
    message = "each chart has its own values for its pods; set those in place of pods")
@ValidationRule(
    value =
        "!has(self.helm) || !has(self.role) || has(self.role.arn) || has(self.role.managedIdentity)",
    message = "helm takes an existing identity; set role.arn or role.managedIdentity")
@ValidationRule(
    value = "has(self.helm) || !has(self.role) || !has(self.role.managedIdentity)",
    message = "role.managedIdentity is only for helm")
@ValidationRule(
    value =
        "!has(self.fargate) || has(self.loadBalancerController) || has(self.externalDns) || has(self.clusterAutoscaler)",
    message = "only loadBalancerController, externalDns and clusterAutoscaler can run on Fargate")
@ValidationRule(
    value =
        "!has(self.fargate) || !has(self.role) || !has(self.role.identity) || self.role.identity == 'IRSA'",
    message = "Pod Identity does not work on Fargate; leave role.identity out")
@ValidationRule(
    value = "!has(self.role) || !(has(self.priorityClasses) || has(self.serviceDnsMappings))",
    message = "priorityClasses and serviceDnsMappings have no role")
@ValidationRule(
    value = "!has(self.role) || !has(self.managed) || has(self.role.arn)",
    message = "the role of a managed add-on is an existing one; set role.arn")
@ValidationRule(
    value =
        "!has(self.role) || !has(self.fargateLogging) || !(has(self.role.arn) || has(self.role.identity))",
    message =
        "fargateLogging takes only role.policy; its roles are fargateLogging.executionRoleArns")
@ValidationRule(
    value = "!has(self.pods) || !has(self.cloudWatchAgent) || !has(self.pods.annotations)",
    message = "the CloudWatch agent's chart takes no pod annotations")
@ValidationRule(
    value =
        "!has(self.pods) || !(has(self.cloudWatchAgent) || has(self.fluentBit)) || !has(self.pods.labels)",
    message = "the charts of Fluent Bit and the CloudWatch agent take no pod labels")
public record AddonSpec(
    NameRef clusterRef,
    @JsonPropertyDescription("An add-on that EKS manages, such as CoreDNS.")
        @Nullable ManagedAddonSpec managed,
    @JsonPropertyDescription(
            "Fluent Bit, which sends the logs of pods on nodes to CloudWatch Logs.")
        @Nullable FluentBitSpec fluentBit,
    @JsonPropertyDescription("Sends the logs of pods on Fargate to CloudWatch Logs.")
        @Nullable FargateLoggingSpec fargateLogging,
    @JsonPropertyDescription("The AWS Load Balancer Controller.")
        @Nullable LoadBalancerControllerSpec loadBalancerController,
    @JsonPropertyDescription(
            "external-dns, which keeps Route 53 records for Ingresses and Services.")
        @Nullable ExternalDnsSpec externalDns,
    @JsonPropertyDescription("The cluster autoscaler.") @Nullable AutoscalerSpec clusterAutoscaler,
    @JsonPropertyDescription("The CloudWatch agent, which reports Container Insights metrics.")
        @Nullable CloudWatchAgentSpec cloudWatchAgent,
    @JsonPropertyDescription("The cluster's priority classes, by name.") @Size(max = 200)
        @Nullable Map<String, PriorityClassSpec> priorityClasses,
    @JsonPropertyDescription(
            "ExternalName Services, by name, that give outside hosts a name in the cluster.")
        @Size(max = 500)
        @Nullable Map<String, DnsMappingSpec> serviceDnsMappings,
    @JsonPropertyDescription(
            "Any Helm chart, on any cloud. Write helm: {}, and name the chart in spec.chart.")
        @Nullable HelmSpec helm,
    @JsonPropertyDescription(
            "Where the chart comes from. For a service, by default its upstream repository.")
        @Nullable AddonChart chart,
    @JsonPropertyDescription("Where the chart is installed. Immutable.")
        @Nullable ReleaseSpec release,
    @JsonPropertyDescription(
            "The add-on's identity in its cloud. By default a service gets a new IAM role with the least rights it needs, and helm gets none.")
        @Nullable AddonRole role,
    @JsonPropertyDescription("The image, resources and placement of the service's pods.")
        @Nullable PodOptions pods,
    @JsonPropertyDescription("Runs the service on Fargate, in a profile of its own.")
        @Nullable FargateSpec fargate,
    @JsonPropertyDescription("Helm values, over those that the typed fields and valuesFrom give.")
        @SchemaFrom(type = ObjectNode.class)
        @Nullable InlineValues values,
    @JsonPropertyDescription(
            "Secrets and ConfigMaps of Helm values, in order, over those that the typed fields give.")
        @Size(max = 20)
        @Nullable List<ValuesSource> valuesFrom,
    @Size(max = 64) @JsonPropertyDescription(IgnoredDrift.DESCRIPTION)
        @Nullable List<IgnoredDrift> ignoreDrift,
    boolean adopt,
    Mode mode,
    boolean suspend,
    @Default("Delete") DeletionPolicy deletionPolicy,
    String interval)
    implements ClusterPart.Spec {

  /** The add-on's name, as people know it. */
  public String addonName() {
    if (managed != null) {
      return managed.name();
    }
    if (helm != null) {
      return "helm-" + helmRelease().name();
    }
    Map<String, @Nullable Object> choices = new HashMap<>();
    choices.put("fluent-bit", fluentBit);
    choices.put("fargate-logging", fargateLogging);
    choices.put("load-balancer-controller", loadBalancerController);
    choices.put("external-dns", externalDns);
    choices.put("cluster-autoscaler", clusterAutoscaler);
    choices.put("cloudwatch-agent", cloudWatchAgent);
    choices.put("priority-classes", priorityClasses);
    choices.put("service-dns-mappings", serviceDnsMappings);

    return choices.entrySet().stream()
        .filter(choice -> choice.getValue() != null)
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseThrow();
  }

  public AddonRole roleOrDefault() {
    return requireNonNullElse(role, new AddonRole(null, null, null, null));
  }

  /** Where a chart is installed: {@link #release}, with these for what it leaves out. */
  public ReleaseSpec.Place place(
      String defaultNamespace, String defaultName, UnaryOperator<String> defaultAccount) {
    ReleaseSpec declared = requireNonNullElse(release, new ReleaseSpec(null, null, null));
    String name = requireNonNullElse(declared.name(), defaultName);
    return new ReleaseSpec.Place(
        requireNonNullElse(declared.namespace(), defaultNamespace),
        name,
        requireNonNullElse(declared.serviceAccount(), defaultAccount.apply(name)));
  }

  /** The same for {@link #helm}. */
  public ReleaseSpec.Place helmRelease() {
    return place(
        "kube-system",
        Optional.ofNullable(chart).map(AddonChart::name).orElseThrow(),
        name -> name);
  }
}
