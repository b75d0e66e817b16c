package io.coraloperator.cloud.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.aws.addon.EksAddon;
import io.coraloperator.cloud.aws.addon.EksAddons;
import io.coraloperator.cloud.aws.iam.RoleInUse;
import io.coraloperator.cloud.aws.iam.Workload;
import io.coraloperator.cloud.aws.pool.NodeGroupSurvey;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.cloud.survey.FoundPool;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import java.util.List;
import java.util.Optional;

/** An EKS cluster's node groups and managed add-ons, and its agent's role. */
record EksSurvey(EksCluster cluster) implements FoundCluster {
  @Override
  public List<FoundPool> pools() {
    return NodeGroupSurvey.of(cluster);
  }

  @Override
  public List<CloudAddon> addons() {
    return cluster
        .eks()
        .call(
            "ListAddons",
            eks ->
                eks
                    .listAddonsPaginator(request -> request.clusterName(cluster.name()))
                    .addons()
                    .stream()
                    .toList())
        .stream()
        .flatMap(
            name ->
                new EksAddon(cluster, name)
                        .describe()
                        .filter(live -> !live.status().equals("DELETING"))
                        .map(live -> addon(name, live))
                        .stream())
        .toList();
  }

  /**
   * A role that is tagged for the cluster is found unnamed. The operator's own has Pod Identity
   * unless the manifest says otherwise.
   */
  @Override
  public AgentOptions agentOptions(LiveObjects live) {
    return RoleInUse.of(cluster, live, new Workload(VendorNames.AGENT, VendorNames.AGENT))
        .map(
            role ->
                switch (role.ownership()) {
                  case FOREIGN ->
                      new AgentOptions(
                          Optional.of(new EksOptions(role.identity(), role.name(), null)),
                          Optional.of(role.arn()));
                  case MADE ->
                      new AgentOptions(
                          Optional.of(new EksOptions(role.identity(), null, null)),
                          Optional.empty());
                  case ADOPTED -> AgentOptions.NONE;
                })
        .orElse(AgentOptions.NONE);
  }

  @Override
  public List<String> rolesIn(JsonNode values) {
    return EksAddons.rolesIn(values);
  }

  /** One that the operator made loses what its manifest does not declare. */
  private static CloudAddon addon(String name, EksAddon.Live live) {
    Optional<EksAddon.Settings> own =
        Optional.of(live.settings()).filter(_ -> live.madeByOperator());
    return new CloudAddon(
        name,
        live.settings().version(),
        own.map(EksAddon.Settings::configuration).filter(configuration -> !configuration.isEmpty()),
        own.flatMap(
            settings ->
                settings
                    .irsaRole()
                    .map(arn -> new AddonRole(arn, EksOptions.Identity.IRSA, null, null))
                    .or(
                        () ->
                            settings.podRoles().values().stream()
                                .findFirst()
                                .map(arn -> new AddonRole(arn, null, null, null)))));
  }
}
