package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cluster autoscaler's settings. */
public record AutoscalerSpec(
    @JsonPropertyDescription(
            "How a node group is chosen to grow: least-waste (the default), random, most-pods, least-nodes or priority, or several with commas.")
        @Pattern(
            "^(random|most-pods|least-waste|least-nodes|price|priority|grpc)(,(random|most-pods|least-waste|least-nodes|price|priority|grpc))*$")
        @Nullable String expander,
    @JsonPropertyDescription("How long after adding a node none is removed. By default 10m.")
        @Pattern(Api.DURATION)
        @Nullable String scaleDownDelayAfterAdd,
    @JsonPropertyDescription("How long a node is unneeded before it is removed. By default 10m.")
        @Pattern(Api.DURATION)
        @Nullable String scaleDownUnneededTime,
    @JsonPropertyDescription("Never removes a node whose pods have local storage. By default true.")
        @Nullable Boolean skipNodesWithLocalStorage,
    @JsonPropertyDescription("How much it logs. By default 4.") @Min(0) @Max(10)
        @Nullable Integer logVerbosity,
    @JsonPropertyDescription(
            "EKS: tags that an Auto Scaling group needs beside k8s.io/cluster-autoscaler/enabled and k8s.io/cluster-autoscaler/CLUSTER. An empty value matches any.")
        @Nullable Map<String, String> discoveryTags,
    @JsonPropertyDescription("OKE: the autoscaler's identity, and instance pools.")
        @Nullable OkeAutoscalerSpec oke) {}
