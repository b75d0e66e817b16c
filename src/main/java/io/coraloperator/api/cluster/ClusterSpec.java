package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.SecretKeyRef;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a CoralCluster declares. */
@ValidationRule(value = Lifecycle.INTERVAL_RULE, message = Lifecycle.INTERVAL_MESSAGE)
@ValidationRule(
    value =
        "!has(self.clusterResourceId) || self.clusterResourceId.matches(r'^\\s*("
            + ClusterId.EKS
            + "|"
            + ClusterId.AKS
            + "|"
            + ClusterId.OKE
            + ")\\s*$')",
    message =
        "clusterResourceId must be an EKS cluster's ARN (arn:aws:eks:REGION:ACCOUNT:cluster/NAME), an AKS cluster's resource id (/subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ContainerService/managedClusters/NAME) or an OKE cluster's OCID (ocid1.cluster.REALM.REGION.ID)")
@ValidationRule(
    value =
        "has(self.clusterResourceId) == has(oldSelf.clusterResourceId) && (!has(self.clusterResourceId) || self.clusterResourceId == oldSelf.clusterResourceId)",
    message = "clusterResourceId cannot change; make another CoralCluster for another cluster")
@ValidationRule(
    value = "has(self.clusterResourceId) || has(self.kubeconfigSecretRef)",
    message =
        "set clusterResourceId, kubeconfigSecretRef or both, so that the cluster can be reached")
@ValidationRule(
    value =
        "!has(self.eks) || (has(self.clusterResourceId) && self.clusterResourceId.contains(':eks:'))",
    message = "eks applies only when clusterResourceId is an EKS cluster's ARN")
@ValidationRule(
    value =
        "!has(self.aks) || (has(self.clusterResourceId) && self.clusterResourceId.matches('(?i)/managedClusters/'))",
    message = "aks applies only when clusterResourceId is an AKS cluster's resource id")
public record ClusterSpec(
    @Size(max = 512)
        @JsonPropertyDescription(
            "The cluster's EKS ARN, AKS resource id or OKE OCID. Left out for any other cluster. On OKE and those others the agent gets no cloud identity. It cannot change.")
        @Nullable String clusterResourceId,
    @Default("{\"name\":\"default\"}")
        @JsonPropertyDescription("The CoralAccount whose credentials reach the cluster's cloud.")
        NameRef accountRef,
    @JsonPropertyDescription(
            "A Secret with the cluster's kubeconfig, or an Argo CD cluster Secret. Without it, access comes from the cloud.")
        @Nullable SecretKeyRef kubeconfigSecretRef,
    @JsonPropertyDescription(
            "Coral's agent. Left out, the operator does not manage Coral here; removed, the cluster is disconnected.")
        @Nullable AgentSpec agent,
    @JsonPropertyDescription("The agent's identity on EKS.") @Nullable EksOptions eks,
    @JsonPropertyDescription("The agent's identity on AKS.") @Nullable AksOptions aks,
    @JsonPropertyDescription(
            "A CoralRollout in this namespace, which then gates changes to the agent, add-ons and pools of this cluster.")
        @Nullable NameRef rolloutRef,
    Mode mode,
    boolean suspend,
    @JsonPropertyDescription(
            "Delete disconnects the cluster when this resource goes: it uninstalls the agent and revokes its cloud rights, adopted or not, and removes what the operator made. Orphan leaves everything.")
        @Default("Delete")
        DeletionPolicy deletionPolicy,
    String interval)
    implements Lifecycle {

  public Optional<ClusterId> clusterId() {
    return Optional.ofNullable(clusterResourceId).map(ClusterId::parse);
  }
}
