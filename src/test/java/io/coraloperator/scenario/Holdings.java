package io.coraloperator.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.demo.Stage;
import io.coraloperator.sandbox.kube.Target;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import software.amazon.awssdk.services.iam.model.PolicyScopeType;

/** The names of what exists in the samples' clouds and clusters, of each kind that can be made. */
final class Holdings {
  private static final String KINDS =
      "namespaces,customresourcedefinitions,deployments,daemonsets,services,serviceaccounts,"
          + "secrets,configmaps,roles,rolebindings,clusterroles,clusterrolebindings,"
          + "priorityclasses,mutatingwebhookconfigurations,validatingwebhookconfigurations,"
          + "validatingadmissionpolicies,validatingadmissionpolicybindings";

  private final Set<String> names = new TreeSet<>();

  private Holdings() {}

  static Set<String> of(Stage stage) {
    var holdings = new Holdings();
    stage.targets().forEach(holdings::add);
    stage.eksClusters().forEach(holdings::add);
    stage.aksClusters().forEach(holdings::add);
    for (var tenancy : stage.tenancies()) {
      holdings.addLive("OCI dynamic group", tenancy.iam().groups().all());
      holdings.addLive("OCI policy", tenancy.iam().policies().all());
    }
    stage.okeClusters().forEach(cluster -> holdings.addLive("OKE pool", cluster.pools()));
    return holdings.names;
  }

  private void add(String cluster, Target target) {
    add(cluster, target.kubectl("get", KINDS, "--all-namespaces", "--output=name").lines());
  }

  private void add(EksCluster cluster) {
    var eks = cluster.eks();
    var name = cluster.name();
    add(name + " add-on", eks.listAddonsPaginator(r -> r.clusterName(name)).addons().stream());
    add(
        name + " node group",
        eks.listNodegroupsPaginator(r -> r.clusterName(name)).nodegroups().stream());
    add(
        name + " Fargate profile",
        eks.listFargateProfilesPaginator(r -> r.clusterName(name)).fargateProfileNames().stream());
    add(
        name + " association",
        eks.listPodIdentityAssociationsPaginator(r -> r.clusterName(name)).associations().stream()
            .map(association -> association.serviceAccount()));

    var iam = cluster.account().iam();
    add(
        "IAM policy",
        iam.listPoliciesPaginator(r -> r.scope(PolicyScopeType.LOCAL)).policies().stream()
            .map(policy -> policy.policyName()));
    for (var role : iam.listRolesPaginator().roles()) {
      var label = "IAM role " + role.roleName();
      names.add(label);
      add(label, iam.listRolePolicies(r -> r.roleName(role.roleName())).policyNames().stream());
      add(
          label,
          iam.listAttachedRolePolicies(r -> r.roleName(role.roleName())).attachedPolicies().stream()
              .map(policy -> policy.policyName()));
    }
  }

  private void add(AksCluster cluster, Tenant tenant) {
    addLive(cluster.name() + " identity", tenant.get(cluster.agentIdentityId()).stream().toList());
    addLive(cluster.name() + " assignment", tenant.roleAssignments(cluster.subscriptionId()));
    List<JsonNode> pools =
        tenant.get(cluster.id() + "/agentPools").orElseThrow().path("value").valueStream().toList();
    addLive(cluster.name() + " pool", pools);
  }

  /** OCI goes on listing what has been deleted. */
  private void addLive(String label, Collection<? extends JsonNode> resources) {
    add(
        label,
        resources.stream()
            .filter(resource -> !resource.path("lifecycleState").asText().equals("DELETED"))
            .map(resource -> resource.path("name").asText()));
  }

  private void add(String label, Stream<String> found) {
    found.forEach(name -> names.add(label + " " + name));
  }
}
