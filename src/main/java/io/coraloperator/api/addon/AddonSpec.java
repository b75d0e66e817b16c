package io.coraloperator.api.addon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.ClusterPart;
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
import org.jspecify.annotations.Nullable;

/** One add-on, and the fields that the services with a chart share. */
@ValidationRule(value = Lifecycle.INTERVAL_RULE, message = Lifecycle.INTERVAL_MESSAGE)
@ValidationRule(
    value =
        "[has(self.managed), has(self.fluentBit), has(self.fargateLogging), has(self.loadBalancerController), has(self.externalDns), has(self.clusterAutoscaler), has(self.cloudWatchAgent), has(self.priorityClasses), has(self.serviceDnsMappings)].filter(set, set).size() == 1",
    message =
        "set exactly one of managed, fluentBit, fargateLogging, loadBalancerController, externalDns, clusterAutoscaler, cloudWatchAgent, priorityClasses and serviceDnsMappings; {} gives a service its defaults")
@ValidationRule(
    value =
        "has(self.managed) == has(oldSelf.managed) && has(self.fluentBit) == has(oldSelf.fluentBit) && has(self.fargateLogging) == has(oldSelf.fargateLogging) && has(self.loadBalancerController) == has(oldSelf.loadBalancerController) && has(self.externalDns) == has(oldSelf.externalDns) && has(self.clusterAutoscaler) == has(oldSelf.clusterAutoscaler) && has(self.cloudWatchAgent) == has(oldSelf.cloudWatchAgent) && has(self.priorityClasses) == has(oldSelf.priorityClasses) && has(self.serviceDnsMappings) == has(oldSelf.serviceDnsMappings)",
    message = "which add-on this is cannot change; create another CoralAddon")
@ValidationRule(
    value =
        "has(self.release) ? has(oldSelf.release) && self.release == oldSelf.release : !has(oldSelf.release)",
    message = "release cannot change; delete this CoralAddon and create another")
@ValidationRule(
    value =
        "has(self.fluentBit) || has(self.loadBalancerController) || has(self.externalDns) || has(self.clusterAutoscaler) || has(self.cloudWatchAgent) || !(has(self.chart) || has(self.release) || has(self.pods) || has(self.values) || has(self.valuesFrom))",
    message = "chart, release, pods, values and valuesFrom are only for a service that has a chart")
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
            "Where the service's chart comes from. By default, its upstream repository.")
        @Nullable AddonChart chart,
    @JsonPropertyDescription("Where the service is installed. Immutable.")
        @Nullable ReleaseSpec release,
    @JsonPropertyDescription(
            "The add-on's IAM role. By default a service gets a new one with the least rights it needs.")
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
    return requireNonNullElse(role, new AddonRole(null, null, null));
  }
}
