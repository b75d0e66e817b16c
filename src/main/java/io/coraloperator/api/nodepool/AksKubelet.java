package io.coraloperator.api.nodepool;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The kubelet's settings that AKS takes, under AKS's own names. */
public record AksKubelet(
    @Pattern("^(none|static)$") @JsonPropertyDescription("none or static.")
        @Nullable String cpuManagerPolicy,
    @JsonPropertyDescription("Whether CPU limits are enforced.") @Nullable Boolean cpuCfsQuota,
    @Size(max = 16) @JsonPropertyDescription("The period of that enforcement, such as 100ms.")
        @Nullable String cpuCfsQuotaPeriod,
    @Min(0)
        @Max(100)
        @JsonPropertyDescription("The percentage of disk use above which images are collected.")
        @Nullable Integer imageGcHighThreshold,
    @Min(0)
        @Max(100)
        @JsonPropertyDescription("The percentage of disk use below which they never are.")
        @Nullable Integer imageGcLowThreshold,
    @Pattern("^(none|best-effort|restricted|single-numa-node)$")
        @JsonPropertyDescription("none, best-effort, restricted or single-numa-node.")
        @Nullable String topologyManagerPolicy,
    @Size(max = 32) @JsonPropertyDescription("The unsafe sysctls that pods may set, such as net.*.")
        @Nullable List<String> allowedUnsafeSysctls,
    @JsonPropertyDescription("Whether the kubelet refuses a node with swap.")
        @Nullable Boolean failSwapOn,
    @Min(1) @JsonPropertyDescription("The size at which a container's log is rotated.")
        @Nullable Integer containerLogMaxSizeMB,
    @Min(2) @JsonPropertyDescription("The most log files of a container.")
        @Nullable Integer containerLogMaxFiles,
    @Min(-1) @JsonPropertyDescription("The most processes in a pod; -1 for no limit.")
        @Nullable Integer podMaxPids) {}
