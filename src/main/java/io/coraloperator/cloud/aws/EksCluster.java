package io.coraloperator.cloud.aws;

import io.coraloperator.api.account.AwsAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.aws.pool.EksPool;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.support.Text;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.AuthenticationMode;
import software.amazon.awssdk.services.eks.model.Cluster;

/** An EKS cluster for one reconcile, reached with credentials of its own AWS account. */
public final class EksCluster implements CloudCluster {
  public static final MinimumTags MINIMUM_TAGS = MinimumTags.separatedBy('/');

  /**
   * What EKS says of a cluster.
   *
   * @param issuer the OIDC issuer without {@code https://}, as IAM names it
   */
  public record Facts(
      URI endpoint,
      String ca,
      String version,
      String issuer,
      String vpcId,
      boolean autoMode,
      boolean accessEntries) {}

  private final ClusterId.Eks id;
  private final CoralAccount account;
  private final Session session;
  private final Redactor redactor;
  private final Lazy<Facts> facts = new Lazy<>(this::describe);

  EksCluster(ClusterId.Eks id, CoralAccount account, Session session, Redactor redactor) {
    this.id = id;
    this.account = account;
    this.session = session;
    this.redactor = redactor;
  }

  /** The cluster's ARN, which needs no read and outlives the cluster. */
  public ClusterId.Eks arn() {
    return id;
  }

  @Override
  public CloudPool pool(NodePoolSpec spec) {
    return new EksPool(this, spec);
  }

  public Facts facts() {
    return facts.get();
  }

  @Override
  public ClusterId id() {
    facts.get();
    return id;
  }

  @Override
  public String kubernetesVersion() {
    return facts().version();
  }

  @Override
  public boolean isServedAt(URI server) {
    return ClusterAccess.endpoint(server).equals(ClusterAccess.endpoint(facts().endpoint()));
  }

  @Override
  public ClusterAccess access() {
    String token = ClusterToken.mint(id, session.credentials());
    redactor.hide(token);
    return ClusterAccess.withToken(facts().endpoint(), facts().ca(), token);
  }

  @Override
  public String accessAdvice() {
    // An access entry names a role, not one of its sessions.
    String principal =
        Optional.ofNullable(account.getSpec().aws())
            .map(AwsAccess::roleArn)
            .orElseGet(
                () ->
                    session
                        .caller()
                        .arn()
                        .replaceFirst(":sts::(\\d+):assumed-role/([^/]+)/.*", ":iam::$1:role/$2"));
    String flags =
        "--region %s --cluster-name %s --principal-arn %s"
            .formatted(id.region(), id.name(), principal);
    String first =
        facts().accessEntries()
            ? ""
            : "The cluster admits only those in its ConfigMap kube-system/aws-auth. Map %s there, or turn access entries on, which cannot be undone: aws eks update-cluster-config --region %s --name %s --access-config authenticationMode=API_AND_CONFIG_MAP. Once that has ended: "
                .formatted(principal, id.region(), id.name());
    return first
        + "Give %s an access entry: aws eks create-access-entry %s && aws eks associate-access-policy %s --access-scope type=cluster --policy-arn arn:%s:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
            .formatted(principal, flags, flags, id.partition());
  }

  /**
   * Refuses an existing role that a manifest names in {@code field}, unless the account allows it.
   */
  public void requireAllowed(String roleArn, String field) {
    if (!account.getSpec().allowsRole(roleArn)) {
      throw new Problem(
          Reason.ROLE_NOT_ALLOWED,
          "%s names the role %s, which CoralAccount %s does not allow. Its owner can add it to spec.allowedRoles."
              .formatted(field, roleArn, account.getMetadata().getName()));
    }
  }

  public String name() {
    return id.name();
  }

  public Service<EksClient> eks() {
    return session.eks;
  }

  public Instant now() {
    return session.now();
  }

  public Session session() {
    return session;
  }

  public CoralAccount account() {
    return account;
  }

  public String iamArn(String resource) {
    return "arn:%s:iam::%s:%s".formatted(id.partition(), id.account(), resource);
  }

  public String oidcProviderArn() {
    return iamArn("oidc-provider/" + facts().issuer());
  }

  private Facts describe() {
    Cluster cluster =
        session
            .eks
            .find(
                "DescribeCluster",
                eks -> eks.describeCluster(request -> request.name(id.name())).cluster())
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.CLUSTER_NOT_FOUND,
                        "AWS account %s has no EKS cluster %s in %s. Check spec.clusterResourceId, letter case included, or create the cluster."
                            .formatted(id.account(), id.name(), id.region())));
    if (cluster.endpoint() == null
        || cluster.identity() == null
        || cluster.certificateAuthority() == null
        || cluster.certificateAuthority().data() == null) {
      throw new Problem(
          Reason.CLUSTER_UNREACHABLE,
          "EKS cluster %s is %s and has no API server yet. The operator carries on once it has."
              .formatted(id.name(), cluster.statusAsString()));
    }
    return new Facts(
        URI.create(cluster.endpoint()),
        Text.of(Base64.getDecoder().decode(cluster.certificateAuthority().data())),
        cluster.version(),
        cluster.identity().oidc().issuer().replaceFirst("^https://", ""),
        cluster.resourcesVpcConfig().vpcId(),
        cluster.computeConfig() != null && Boolean.TRUE.equals(cluster.computeConfig().enabled()),
        cluster.accessConfig() != null
            && cluster.accessConfig().authenticationMode() != AuthenticationMode.CONFIG_MAP);
  }
}
