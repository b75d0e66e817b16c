package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import java.util.function.Supplier;

/** The AWS Load Balancer Controller's rights and values on EKS. */
record EksLoadBalancerController(ClusterId.Eks id, Supplier<EksCluster> cluster)
    implements EksService {
  @Override
  public PolicyDocument rights() {
    return LoadBalancerRights.in(id.partition());
  }

  @Override
  public void values(JsonBuilder values) {
    values
        .set("clusterName", id.name())
        .set("region", id.region())
        .set("vpcId", cluster.get().facts().vpcId());
  }
}
