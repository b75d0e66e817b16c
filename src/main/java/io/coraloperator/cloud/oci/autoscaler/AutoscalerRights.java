package io.coraloperator.cloud.oci.autoscaler;

import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The dynamic group and policy of one cluster's autoscaler. The grants are fixed, the OCIDs come
 * from OCI, and each name is checked before it goes into a rule.
 */
public final class AutoscalerRights {
  private static final List<String> ANY_POOL =
      List.of(
          "manage instance-family",
          "use subnets",
          "use vnics",
          "read virtual-network-family",
          "inspect compartments");
  private static final List<String> NODE_POOLS = List.of("manage cluster-node-pools");
  private static final List<String> INSTANCE_POOLS =
      List.of("manage compute-management-family", "manage volume-family");

  private final OkeCluster cluster;
  private final DynamicGroup group;
  private final Policy policy;

  public AutoscalerRights(OkeCluster cluster) {
    this.cluster = cluster;
    // OKE's own short name for a cluster is the end of its OCID too.
    String name =
        "coral-autoscaler-" + StringUtils.right(cluster.ocid().replaceAll(".*[.]", ""), 16);
    group = new DynamicGroup(cluster, name);
    policy = new Policy(cluster, name);
  }

  /**
   * Refuses what the account or the cluster rules out. Nothing is granted until this has passed.
   */
  public void check(boolean workloadIdentity) {
    cluster.requireAutoscalerAllowed();
    if (workloadIdentity && !cluster.isEnhanced()) {
      throw new Problem(
          Reason.WORKLOAD_IDENTITY_DISABLED,
          "Only an enhanced OKE cluster has workload identity, and this one is basic. Upgrade the cluster, or set spec.clusterAutoscaler.oke.identity to InstancePrincipal.");
    }
  }

  /** The group of the nodes that carry the hosting role in this tag namespace. */
  public Finding ensureGroup(String tagNamespace) {
    return group.ensure(
        List.of(
            "ALL {instance.compartment.id = '%s', tag.%s.%s.value = '%s'}"
                .formatted(
                    plain(cluster.compartment()),
                    plain(tagNamespace),
                    AutoscalerRole.TAG,
                    AutoscalerRole.ALLOWED)));
  }

  public Finding grantToGroup(boolean instancePools) {
    return grant("dynamic-group " + group.name, "", instancePools);
  }

  public Finding grantToWorkload(String namespace, String serviceAccount, boolean instancePools) {

    return grant(
        "any-user",
        " where ALL {request.principal.type = 'workload', request.principal.cluster_id = '%s', request.principal.namespace = '%s', request.principal.service_account = '%s'}"
            .formatted(plain(cluster.ocid()), plain(namespace), plain(serviceAccount)),
        instancePools);
  }

  public Finding removePolicy() {
    return policy.remove();
  }

  public Finding removeGroup() {
    return group.remove();
  }

  /** For workload identity, whose account need not have any right to dynamic groups. */
  public Finding removeGroupIfVisible() {
    try {
      return group.remove();
    } catch (Problem problem) {
      if (problem.reason() == Reason.CLOUD_ACCESS_DENIED) {
        return Finding.FINE;
      }
      throw problem;
    }
  }

  private Finding grant(String subject, String condition, boolean instancePools) {
    String compartment = plain(cluster.compartment());
    return policy.ensure(
        Stream.concat((instancePools ? INSTANCE_POOLS : NODE_POOLS).stream(), ANY_POOL.stream())
            .map(
                grant ->
                    "Allow %s to %s in compartment id %s%s"
                        .formatted(subject, grant, compartment, condition))
            .toList());
  }

  /** IAM's language has no escapes. */
  private static String plain(String word) {
    if (!word.matches("[\\w.-]+")) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "\"%s\" cannot go into an IAM rule. Use a name of letters, digits, - and _."
              .formatted(word));
    }
    return word;
  }
}
