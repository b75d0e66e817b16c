package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.ExternalDnsSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rights and values with which external-dns keeps records in Route 53. */
record EksExternalDns(InstalledService service, ClusterId.Eks id, ExternalDnsSpec spec)
    implements EksService {
  @Override
  public void values(JsonBuilder values) {
    values
        .set("txtOwnerId", ownerId())
        .set("env", List.of(Map.of("name", "AWS_DEFAULT_REGION", "value", id.region())))
        .set("extraArgs", flags().isEmpty() ? null : flags());
  }

  @Override
  public PolicyDocument rights() {
    String zone = "arn:%s:route53:::hostedzone/".formatted(id.partition());
    return PolicyDocument.of(
        Statement.allow("route53:ChangeResourceRecordSets", "route53:ListResourceRecordSets")
            .on(
                (zoneIds().isEmpty() ? Stream.of("*") : zoneIds().stream())
                    .map(zone::concat)
                    .toArray(String[]::new)),
        Statement.allow("route53:ListTagsForResources").on(zone + "*"),
        Statement.allow("route53:ListHostedZones").on("*"));
  }

  /** As a list, the one form that every version of the chart takes. */
  private List<String> flags() {
    return Stream.of(
            Optional.ofNullable(spec.batchChangeSize()).stream()
                .map(size -> "--aws-batch-change-size=" + size),
            Optional.ofNullable(spec.batchChangeInterval()).stream()
                .map("--aws-batch-change-interval="::concat),
            Optional.ofNullable(spec.zonesCacheDuration()).stream()
                .map("--aws-zones-cache-duration="::concat),
            zoneIds().stream().map("--zone-id-filter="::concat),
            JsonBuilder.tagFilters(spec.zoneTagFilters()).stream().map("--aws-zone-tags="::concat))
        .flatMap(flags -> flags)
        .toList();
  }

  /**
   * Records lose their owner when the id changes, so a release keeps its own, even the program's
   * default. A cluster's name alone would be shared with its namesakes in other regions.
   */
  private @Nullable String ownerId() {
    if (spec.ownerId() != null) {
      return spec.ownerId();
    }
    return service.release.current().isPresent()
        ? service.value("/txtOwnerId").orElse(null)
        : String.join(".", id.name(), id.region(), id.account());
  }

  private List<String> zoneIds() {
    List<String> ids =
        requireNonNullElse(spec.zoneIdFilters(), List.<String>of()).stream()
            .map(id -> id.strip().replaceFirst("^/hostedzone/", "").toUpperCase(Locale.ROOT))
            .toList();
    if (!ids.stream().allMatch(id -> id.matches("[A-Z0-9]{1,32}"))) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.externalDns.zoneIdFilters must hold ids of hosted zones, such as Z0123456789ABC. Domains go in domainFilters.");
    }
    return ids;
  }
}
