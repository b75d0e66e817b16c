package io.coraloperator.addon.service;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.ExternalDnsSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.cloud.aws.addon.EksServiceAccess;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** external-dns, which keeps Route 53 records for Ingresses and Services. */
public record ExternalDns(ExternalDnsSpec spec) implements CoreService {
  public static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          "https://kubernetes-sigs.github.io/external-dns",
          "external-dns",
          "1.21.1",
          "kube-system",
          "serviceAccount",
          "podAnnotations",
          Deployment.class,
          Set.of("external-dns"));

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService installed, JsonBuilder values) {
    values
        .set("sources", spec.sources())
        .set("domainFilters", spec.domainFilters())
        .set("policy", spec.policy())
        .set("registry", "txt")
        .set("interval", spec.pollInterval())
        .set("triggerLoopOnEvent", spec.triggerLoopOnEvent());
  }

  @Override
  public ServiceAccess cloudSide(InstalledService installed) {
    ClusterId.Eks id = installed.site.eksId();
    return new EksServiceAccess(
        installed,
        () -> rights(id),
        values ->
            values
                .set("txtOwnerId", ownerId(installed, id))
                .set("env", List.of(Map.of("name", "AWS_DEFAULT_REGION", "value", id.region())))
                .set("extraArgs", flags().isEmpty() ? null : flags()));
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
  private @Nullable String ownerId(InstalledService installed, ClusterId.Eks id) {
    if (spec.ownerId() != null) {
      return spec.ownerId();
    }
    return installed.release.current().isPresent()
        ? installed.value("/txtOwnerId").orElse(null)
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

  private PolicyDocument rights(ClusterId.Eks id) {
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
}
