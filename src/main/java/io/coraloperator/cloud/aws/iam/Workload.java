package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.aws.EksCluster;

/** The service account that a role is for. */
public record Workload(String namespace, String serviceAccount) {

  /** The statement, as Zoorik's Terraform module has it, that lets only this workload in. */
  PolicyDocument trust(EksOptions.Identity identity, EksCluster cluster) {
    return PolicyDocument.of(
        switch (identity) {
          case POD_IDENTITY ->
              podsOf(cluster)
                  .when("StringEquals", "aws:RequestTag/kubernetes-namespace", namespace)
                  .when(
                      "StringEquals", "aws:RequestTag/kubernetes-service-account", serviceAccount);
          case IRSA ->
              Statement.allow("sts:AssumeRoleWithWebIdentity")
                  .to("Federated", cluster.oidcProviderArn())
                  .when(
                      "StringEquals",
                      cluster.facts().issuer() + ":sub",
                      "system:serviceaccount:%s:%s".formatted(namespace, serviceAccount))
                  .when("StringEquals", cluster.facts().issuer() + ":aud", "sts.amazonaws.com");
        });
  }

  /** Lets in any pod of the cluster, by Pod Identity. */
  static Statement podsOf(EksCluster cluster) {
    return Statement.allow("sts:AssumeRole", "sts:TagSession")
        .to("Service", "pods.eks.amazonaws.com")
        .when("StringEquals", "aws:SourceAccount", cluster.arn().account())
        .when("StringEquals", "aws:RequestTag/eks-cluster-arn", cluster.arn().toString());
  }

  /** Whether a trust policy names this way in at all, under conditions of its own or none. */
  boolean hasWayIn(PolicyDocument live, EksOptions.Identity identity, EksCluster cluster) {
    return trust(identity, cluster).grants().stream()
        .allMatch(
            wanted ->
                live.grants().stream()
                    .anyMatch(
                        grant ->
                            grant.target().equals(wanted.target())
                                && grant.allows(wanted.action())));
  }

  @Override
  public String toString() {
    return namespace + "/" + serviceAccount;
  }
}
