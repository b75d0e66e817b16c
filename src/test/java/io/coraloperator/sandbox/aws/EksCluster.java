package io.coraloperator.sandbox.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.Kubeconfigs;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.services.eks.EksClient;

/** One EKS cluster, whose API server is a {@link ClusterHost}. */
public final class EksCluster {
  static final List<EksRoute> ROUTES =
      List.of(EksRoute.of("DescribeCluster", "GET", "", (cluster, request) -> cluster.describe()));

  final Timeline timeline = new Timeline();
  final Updates updates = new Updates(timeline);
  final Associations associations = new Associations(this);
  final Addons addons = new Addons(this);
  final FargateProfiles fargateProfiles = new FargateProfiles(this);
  final NodeGroups nodeGroups = new NodeGroups(this);

  private final PodCredentials pods = new PodCredentials(this);
  private final AwsAccount account;
  private final String region;
  private final String name;
  private final ClusterHost host;
  private final String id = UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
  private final ObjectNode tags = Json.object();
  private final Set<String> admins = new HashSet<>();
  private boolean autoMode;
  private String authenticationMode = "API";
  private String version = "1.34";

  EksCluster(AwsCloud cloud, AwsAccount account, String region, String name, ClusterHost host) {
    this.account = account;
    this.region = region;
    this.name = name;
    this.host = host;
    admins.add(account.user().iamArn());
    host.injectEnv(pod -> now(() -> pods.environment(pod)));
    // EKS turns away a principal with no access entry before it looks at any rights.
    host.trustTokens(
        token ->
            ClusterTokens.verify(cloud, this, token)
                .filter(caller -> now(() -> admins.contains(caller.iamArn())))
                .map(caller -> new ClusterHost.Principal(caller.arn(), true)));
  }

  public AwsAccount account() {
    return account;
  }

  public String region() {
    return region;
  }

  public String name() {
    return name;
  }

  public String arn() {
    return "arn:%s:eks:%s:%s:cluster/%s".formatted(account.partition(), region, account.id(), name);
  }

  public String issuer() {
    return "https://oidc.eks.%s.amazonaws.com/id/%s".formatted(region, id);
  }

  public String oidcProviderArn() {
    return account.iamArn("oidc-provider/" + issuer().substring("https://".length()));
  }

  /** A client for this cluster's region whose calls are not recorded. */
  public EksClient eks() {
    return account.eks(region);
  }

  /** Registers the cluster's issuer with IAM, which IRSA needs. */
  public void addOidcProvider() {
    account
        .iam()
        .createOpenIDConnectProvider(r -> r.url(issuer()).clientIDList("sts.amazonaws.com"));
  }

  public synchronized void setVersion(String minor) {
    version = minor;
  }

  public synchronized void enableAutoMode() {
    autoMode = true;
  }

  /** As older clusters are: only the aws-auth ConfigMap admits anyone, and it lists nobody yet. */
  public synchronized void authenticateByConfigMap() {
    authenticationMode = "CONFIG_MAP";
    admins.clear();
  }

  /**
   * Has EKS fail to write the objects of the next add-ons, as it does behind a webhook that is not
   * up.
   */
  public synchronized void refuseAddonObjects(int times) {
    addons.refusals = times;
  }

  /** Gives a user or role an access entry as administrator. The account's user starts with one. */
  public synchronized void grantAccess(String principalArn) {
    admins.add(principalArn);
  }

  /** The next update of a node group or add-on is accepted, and ends with nothing changed. */
  public synchronized void failNextUpdate() {
    updates.failNext();
  }

  public synchronized void setNodeGroupHealth(
      String group, String status, String code, String issue) {
    timeline.catchUp();
    nodeGroups.byName.setHealth(group, status, code, issue);
  }

  public synchronized void setAddonHealth(String addon, String status, String code, String issue) {
    timeline.catchUp();
    addons.byName.setHealth(addon, status, code, issue);
  }

  /** The role that a pod with this environment would get if it asked for credentials now. */
  public Optional<String> roleOfPod(
      String namespace, String serviceAccount, Map<String, String> env) {
    return now(() -> pods.roleOf(namespace, serviceAccount, env));
  }

  /** The cluster and all that EKS holds for it are gone. IAM keeps what it has. */
  public void delete() {
    account.forget(this);
    host.shutDown();
  }

  /** The kubeconfig that {@code aws eks update-kubeconfig} writes. */
  public String execKubeconfig() {
    return Kubeconfigs.exec(
        arn(),
        host,
        "aws",
        "--region %s eks get-token --cluster-name %s --output json".formatted(region, name));
  }

  /** The keys of the Secret that {@code argocd cluster add --aws-cluster-name} writes. */
  public Map<String, String> argoCdSecret() {
    ObjectNode config = Json.object();
    config.putObject("awsAuthConfig").put("clusterName", name);
    config.putObject("tlsClientConfig").put("insecure", false).put("caData", caData());
    return Map.of("name", name, "server", host.endpoint().toString(), "config", config.toString());
  }

  /** Works on the cluster as it is at this moment. */
  synchronized <T> T now(Supplier<T> work) {
    timeline.catchUp();
    return work.get();
  }

  String version() {
    return version;
  }

  boolean runsPodIdentityAgent() {
    // Auto Mode's own agent serves only its own nodes, and a pod may land on any other.
    return (autoMode && nodeGroups.byName.all().findAny().isEmpty())
        || addons.runs(Addons.POD_IDENTITY_AGENT);
  }

  String arnOf(String kind, String path) {
    return arn().replace(":cluster/", ":" + kind + "/") + "/" + path;
  }

  ObjectNode tagsOf(String arn) {
    if (arn.equals(arn())) {
      return tags;
    }
    return Stream.of(associations.all(), addons.byName.all(), nodeGroups.byName.all())
        .flatMap(resources -> resources)
        .filter(resource -> resource.valueStream().anyMatch(field -> field.asText().equals(arn)))
        .map(resource -> resource.withObjectProperty("tags"))
        .findFirst()
        .orElseThrow(() -> new AwsError(404, "NotFoundException", "No resource " + arn));
  }

  private String caData() {
    return Base64.getEncoder().encodeToString(host.caPem().getBytes(UTF_8));
  }

  private JsonNode describe() {
    ObjectNode cluster =
        Json.object()
            .put("name", name)
            .put("arn", arn())
            .put("status", "ACTIVE")
            .put("version", version)
            .put("endpoint", host.endpoint().toString())
            .set("tags", tags);
    cluster.putObject("certificateAuthority").put("data", caData());
    cluster.putObject("identity").putObject("oidc").put("issuer", issuer());
    cluster
        .putObject("resourcesVpcConfig")
        .put("vpcId", "vpc-" + id.substring(0, 17).toLowerCase(Locale.ROOT));
    cluster.putObject("accessConfig").put("authenticationMode", authenticationMode);
    if (autoMode) {
      cluster.putObject("computeConfig").put("enabled", true);
    }
    return EksRoute.reply("cluster", cluster);
  }
}
