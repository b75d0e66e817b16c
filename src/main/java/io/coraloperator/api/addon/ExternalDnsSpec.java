package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of external-dns. */
public record ExternalDnsSpec(
    @JsonPropertyDescription("The kinds of object that records are made for.")
        @Default("[\"ingress\", \"service\"]")
        @Size(min = 1)
        List<String> sources,
    @JsonPropertyDescription("Only zones under these domains are used.")
        @Nullable List<String> domainFilters,
    @JsonPropertyDescription(
            "Only these hosted zones are used, and the role may write to no other.")
        @Size(max = 50)
        @Nullable List<String> zoneIdFilters,
    @JsonPropertyDescription(
            "Only zones with all of these tags are used. An empty value matches any.")
        @Nullable Map<String, String> zoneTagFilters,
    @JsonPropertyDescription(
            "upsert-only never deletes a record. sync also deletes those that carry this owner id. create-only never changes one.")
        @Default("upsert-only")
        Policy policy,
    @JsonPropertyDescription(
            "Marks this cluster's records. Unset, an installed release keeps its own, and a new one gets NAME.REGION.ACCOUNT of the cluster.")
        @Pattern("^[-A-Za-z0-9._:/]{1,200}$")
        @Nullable String ownerId,
    @JsonPropertyDescription("Time between updates, such as 1m.") @Pattern(Api.DURATION)
        @Nullable String pollInterval,
    @JsonPropertyDescription("Also updates as soon as a source changes.")
        @Nullable Boolean triggerLoopOnEvent,
    @JsonPropertyDescription("The most changes in one call to Route 53.") @Min(1)
        @Nullable Integer batchChangeSize,
    @JsonPropertyDescription("Time between such calls, such as 1s.") @Pattern(Api.DURATION)
        @Nullable String batchChangeInterval,
    @JsonPropertyDescription("How long the list of zones is kept, such as 1h.")
        @Pattern(Api.DURATION)
        @Nullable String zonesCacheDuration) {
  /** What external-dns may do to records. */
  public enum Policy {
    @JsonProperty("upsert-only")
    UPSERT_ONLY,
    @JsonProperty("sync")
    SYNC,
    @JsonProperty("create-only")
    CREATE_ONLY
  }
}
