package io.coraloperator.cloud.aws.iam;

import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The operator's role for an add-on that EKS manages. EKS makes the associations, in a namespace of
 * its choosing.
 */
public final class ManagedAddonRole {
  private final EksCluster cluster;
  private final String name;
  private final Lazy<IamRole> role;

  public ManagedAddonRole(EksCluster cluster, String addon) {
    this.cluster = cluster;
    String purpose = "eks-" + addon;
    name = new OwnPolicy(() -> cluster, cluster.arn(), purpose).name();
    role = new Lazy<>(() -> IamRole.read(new Owner(cluster, purpose), name, _ -> true));
  }

  /** Reads nothing. */
  public String arn() {
    return cluster.iamArn("role/" + name);
  }

  /** The role, trusting just these service accounts and holding just these policies. */
  public Finding exactly(Collection<String> serviceAccounts, List<String> policies) {
    IamRole found = role.get();
    if (found.ownership() != Ownership.MADE) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s exists and is somebody else's. Delete it, or name a role in spec.role.arn."
              .formatted(found));
    }
    PolicyDocument trust =
        PolicyDocument.of(
            Workload.podsOf(cluster)
                .when(
                    "StringEquals",
                    "aws:RequestTag/kubernetes-service-account",
                    serviceAccounts.toArray(String[]::new)));
    List<String> attached = found.policies().attached();
    return Finding.needed(
        Stream.of(
                RoleRules.trust(found, trust, PolicyDocument.EMPTY).changes().stream(),
                policies.stream()
                    .filter(policy -> !attached.contains(policy))
                    .map(found.policies()::attach),
                RoleRules.strip(found, List.of(), policies).stream())
            .flatMap(changes -> changes)
            .toList());
  }

  public Finding.Needed removal() {
    IamRole found = role.get();
    return found.exists() && found.ownership() == Ownership.MADE
        ? Finding.needed(RoleRules.discard(found, List.of()).toList())
        : Finding.needed();
  }

  /** Makes a call that names the role. */
  public void passing(Runnable call) {
    try {
      call.run();
    } catch (Interruption refusal) {
      throw role.known()
          .map(found -> Association.unlessLag(refusal, found, cluster))
          .orElse(refusal);
    }
  }
}
