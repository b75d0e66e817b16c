package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.FargateSpec;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.Ec2Client;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import software.amazon.awssdk.services.eks.model.FargateProfile;
import software.amazon.awssdk.services.eks.model.FargateProfileSelector;
import software.amazon.awssdk.services.eks.model.FargateProfileStatus;

/**
 * One service's Fargate profiles. A profile cannot change, so its name is a fingerprint of its
 * settings, and an old one goes once the new one is active.
 */
final class FargateProfiles {
  private final EksCluster cluster;
  private final Owner owner;
  private final String prefix;

  FargateProfiles(EksCluster cluster, String purpose) {
    this.cluster = cluster;
    owner = new Owner(cluster, purpose);
    prefix = "coral-" + purpose + "-";
  }

  /** One active profile, for the pods of this namespace that have these labels. */
  public Finding ensure(FargateSpec spec, String namespace, Map<String, String> labels) {
    List<String> subnets = allowedSubnets(spec);
    String name =
        prefix
            + Text.fingerprint(
                List.of(spec.executionRoleArn(), subnets, namespace, new TreeMap<>(labels))
                    .toString(),
                8);
    List<FargateProfile> ours = list();
    Optional<FargateProfile> live =
        ours.stream().filter(profile -> profile.fargateProfileName().equals(name)).findFirst();
    Finding.Waiting starting =
        Finding.waiting("Waiting for the Fargate profile %s to become active.".formatted(name));
    if (live.isEmpty()) {
      var selector = FargateProfileSelector.builder().namespace(namespace).labels(labels).build();
      return Finding.needed(
              Change.create(
                  "Fargate profile " + name,
                  List.of(
                      FieldChange.set("executionRoleArn", spec.executionRoleArn()),
                      FieldChange.set("subnets", subnets)),
                  () ->
                      cluster
                          .eks()
                          .write(
                              "CreateFargateProfile",
                              eks ->
                                  eks.createFargateProfile(
                                      request ->
                                          request
                                              .clusterName(cluster.name())
                                              .fargateProfileName(name)
                                              .podExecutionRoleArn(spec.executionRoleArn())
                                              .subnets(subnets)
                                              .selectors(selector)
                                              .tags(owner.tags())))))
          .then(starting.after(Duration.ZERO));
    }
    return switch (live.get().status()) {
      case ACTIVE -> delete(ours.stream().filter(profile -> !profile.equals(live.get())).toList());
      case CREATING, DELETING -> starting;
      default ->
          throw new Problem(
              Reason.ADDON_UNHEALTHY,
              "The Fargate profile %s is %s. Check spec.fargate; or delete the profile, which the operator then creates again."
                  .formatted(name, live.get().statusAsString()));
    };
  }

  public Finding removal() {
    return delete(list());
  }

  /** EKS works on one profile of a cluster at a time. */
  private Finding delete(List<FargateProfile> profiles) {
    if (profiles.isEmpty()) {
      return Finding.FINE;
    }
    String name = profiles.getFirst().fargateProfileName();
    Finding going =
        Finding.waiting("Waiting for the Fargate profile %s to be deleted.".formatted(name));
    return profiles.getFirst().status() == FargateProfileStatus.DELETING
        ? going
        : Finding.needed(
                Change.delete(
                    "Fargate profile " + name,
                    () ->
                        cluster
                            .eks()
                            .delete(
                                "DeleteFargateProfile",
                                eks ->
                                    eks.deleteFargateProfile(
                                        request ->
                                            request
                                                .clusterName(cluster.name())
                                                .fargateProfileName(name)))))
            .then(going);
  }

  private List<String> allowedSubnets(FargateSpec spec) {
    List<String> allowed =
        cluster
            .session()
            .ec2
            .call(
                "DescribeSubnets",
                ec2 -> ec2.describeSubnets(spec.subnetIds().stream().map(String::strip).toList()))
            .stream()
            .filter(
                subnet ->
                    spec.disallowedZones().stream()
                        .map(String::strip)
                        .noneMatch(
                            zone ->
                                zone.equalsIgnoreCase(subnet.zone())
                                    || zone.equalsIgnoreCase(subnet.zoneId())))
            .map(Ec2Client.Subnet::id)
            .distinct()
            .sorted()
            .toList();
    if (allowed.isEmpty()) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "Every subnet of spec.fargate.subnetIds is in one of the disallowed zones %s. Add a subnet in another zone."
              .formatted(spec.disallowedZones()));
    }
    return allowed;
  }

  private List<FargateProfile> list() {
    String clusterName = cluster.name();
    return cluster
        .eks()
        .find(
            "ListFargateProfiles",
            eks ->
                eks
                    .listFargateProfilesPaginator(request -> request.clusterName(clusterName))
                    .fargateProfileNames()
                    .stream()
                    .toList())
        .orElse(List.of())
        .stream()
        .filter(name -> name.startsWith(prefix))
        .flatMap(
            name ->
                cluster
                    .eks()
                    .find(
                        "DescribeFargateProfile",
                        eks ->
                            eks.describeFargateProfile(
                                    request ->
                                        request.clusterName(clusterName).fargateProfileName(name))
                                .fargateProfile())
                    .stream())
        .filter(profile -> owner.of(profile.tags()) == Ownership.MADE)
        .toList();
  }
}
