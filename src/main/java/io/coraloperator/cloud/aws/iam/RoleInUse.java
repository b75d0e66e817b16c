package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.kube.LiveObjects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The role of the cluster's own AWS account that a workload's pods get now. */
public record RoleInUse(
    String arn, String name, EksOptions.Identity identity, Ownership ownership) {
  public static Optional<RoleInUse> of(EksCluster cluster, LiveObjects live, Workload workload) {
    var owner = new Owner(cluster, "");
    Optional<String> associated = new Association(owner, workload).roleArn();
    return associated
        .or(() -> new AccountRoles(live, workload, () -> false).irsaArn())
        .filter(arn -> arn.startsWith(cluster.iamArn("role/")))
        .map(
            arn -> {
              String name = StringUtils.substringAfterLast(arn, '/');
              return new RoleInUse(
                  arn,
                  name,
                  associated.isPresent()
                      ? EksOptions.Identity.POD_IDENTITY
                      : EksOptions.Identity.IRSA,
                  IamRole.read(owner, name, _ -> false).ownership());
            });
  }
}
