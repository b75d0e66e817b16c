package io.coraloperator.cloud.aws.pool;

import io.coraloperator.api.nodepool.EksPoolOptions;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.survey.FoundPool;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.math.NumberUtils;
import software.amazon.awssdk.services.eks.model.AMITypes;
import software.amazon.awssdk.services.eks.model.CapacityTypes;
import software.amazon.awssdk.services.eks.model.LaunchTemplateSpecification;
import software.amazon.awssdk.services.eks.model.Nodegroup;
import software.amazon.awssdk.services.eks.model.NodegroupStatus;

/** A cluster's managed node groups, as manifests would declare them. */
public final class NodeGroupSurvey {
  private NodeGroupSurvey() {}

  public static List<FoundPool> of(EksCluster cluster) {
    return NodeGroup.namesIn(cluster).orElse(List.of()).stream()
        .flatMap(name -> NodeGroup.describe(cluster, name).stream())
        .filter(group -> group.status() != NodegroupStatus.DELETING)
        .map(
            group -> {
              var pool = new EksPool(cluster, FoundPool.named(group.nodegroupName()));
              return new FoundPool(
                  group.nodegroupName(),
                  pool,
                  new LiveNodeGroup(pool, group),
                  machines(group),
                  false,
                  Optional.empty());
            })
        .toList();
  }

  private static FoundPool.Machines machines(Nodegroup group) {
    List<String> types = group.instanceTypes();
    LaunchTemplateSpecification template = group.launchTemplate();
    return new FoundPool.Machines(
        types.size() == 1 ? types.getFirst() : null,
        template == null ? group.diskSize() : null,
        null,
        null,
        new EksPoolOptions(
            types.size() > 1 ? types : null,
            group.capacityType() == CapacityTypes.ON_DEMAND
                ? null
                : EnumUtils.getEnum(
                    EksPoolOptions.CapacityType.class, group.capacityTypeAsString()),
            group.amiTypeAsString(),
            FoundPool.sorted(group.subnets()),
            group.nodeRole(),
            template == null
                ? null
                : new EksPoolOptions.LaunchTemplate(
                    template.id(),
                    null,
                    NumberUtils.isDigits(template.version())
                        ? Integer.valueOf(template.version())
                        : null),
            group.amiType() == AMITypes.CUSTOM ? null : group.releaseVersion(),
            null,
            LiveNodeGroup.repairsNodes(group) ? true : null),
        null);
  }
}
