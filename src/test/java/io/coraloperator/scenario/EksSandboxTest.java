package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.inprocess.InProcessOperator;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.Pod;
import java.net.URLDecoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.services.eks.model.PodIdentityAssociation;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.Role;
import software.amazon.awssdk.services.iam.model.Tag;

/**
 * A test with an AWS account of its own, an EKS cluster called prod, and a CoralAccount for it. In
 * process AWS lags, so the first pod to use Pod Identity comes too early and is replaced.
 */
abstract class EksSandboxTest extends SandboxTest {
  static final String ROLE = "zoorik-agent-prod";
  static final String OTHER_POLICY =
      "{\"Version\": \"2012-10-17\", \"Statement\": [{\"Effect\": \"Allow\", \"Action\": \"s3:GetObject\", \"Resource\": \"*\"}]}";

  AwsAccount aws;
  IamClient iam;
  Target target;
  EksCluster cluster;
  VendorModule vendor;
  KubeObject account;

  @BeforeEach
  final void openAccount() {
    target = leaseTarget();
    host("eu-west-1", "prod");
    tokenSecret("token");
  }

  /** Makes the target a cluster of a new AWS account. */
  void host(String region, String name) {
    aws = sandbox.aws().newAccount(region);
    if (operator() instanceof InProcessOperator) {
      aws.lags().turnOn();
    }
    iam = aws.iam();
    cluster = aws.addCluster(name, target);
    vendor = new VendorModule(cluster);
    secret("aws", aws.secretData());
    account =
        apply(
            """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralAccount
        metadata: {name: %1$s}
        spec:
          allowedNamespaces: [%1$s]
          aws: {credentialsSecretRef: {namespace: %1$s, name: aws}, endpoint: '%2$s'}
        """
                .formatted(namespace, sandbox.aws().endpoint()));
    // Its own call to the cloud is then over before a test counts or disturbs any.
    await(
        "the account's sign-in",
        () -> account.at("/status/aws/principal").asText().equals(aws.user().arn()));
  }

  /** Applies the cluster's CoralCluster, with an agent and with the given YAML merged into spec. */
  KubeObject declare(String moreSpec) {
    return declare("prod", moreSpec);
  }

  KubeObject declare(String name, String moreSpec) {
    return applyCoral(
        "CoralCluster",
        name,
        "clusterResourceId: '%s', accountRef: {name: %s}, agent: %s"
            .formatted(cluster.arn(), namespace, agentSpec("token")),
        moreSpec);
  }

  KubeObject connect(String moreSpec) {
    KubeObject resource = declare(moreSpec);
    awaitReady(resource);
    return resource;
  }

  void disconnect(KubeObject resource) {
    resource.delete();
    awaitGone(resource);
  }

  /** Installs the agent as the vendor's guide does, with the annotation if a role is given. */
  void installByHand(Optional<String> irsaRole) {
    ObjectNode values =
        Json.object()
            .put("controlPlaneUrl", sandbox.controlPlane().url())
            .put("clusterResourceId", cluster.arn());
    values.putObject("connectToken").put("value", sandbox.controlPlane().issueToken());
    irsaRole.ifPresent(
        name ->
            values
                .putObject("serviceAccount")
                .putObject("annotations")
                .put("eks.amazonaws.com/role-arn", arnOf(name)));
    target.helm(
        "install",
        "coral-agent",
        agentChart().reference(),
        "--version",
        agentChart().version(),
        "--namespace",
        "default",
        "--values",
        sandbox.workspace().write(namespace + "-values.json", values.toString()).toString());
    await("the agent to enrol", () -> target.agentCredential().isPresent());
  }

  /** Matches the calls of this account that have the operation. */
  Predicate<Call> calling(String operation) {
    return call -> call.scope().equals(aws.id()) && call.operation().equals(operation);
  }

  List<Call> awsCalls(Traffic.Mark since) {
    return traffic.calls(since).stream().filter(call -> call.scope().equals(aws.id())).toList();
  }

  List<String> awsWrites(Traffic.Mark since) {
    return awsCalls(since).stream().filter(Call::write).map(Call::operation).toList();
  }

  String arnOf(String role) {
    return aws.iamArn("role/" + role);
  }

  List<String> roles() {
    return iam.listRoles().roles().stream().map(Role::roleName).toList();
  }

  Role role(String name) {
    return iam.getRole(r -> r.roleName(name)).role();
  }

  void createRole(String name, JsonNode trust) {
    iam.createRole(r -> r.roleName(name).assumeRolePolicyDocument(trust.toString()));
    aws.lags().waitOut();
  }

  void setTrust(String name, String trust) {
    iam.updateAssumeRolePolicy(r -> r.roleName(name).policyDocument(trust));
  }

  void putPolicy(String role, String name, String document) {
    iam.putRolePolicy(r -> r.roleName(role).policyName(name).policyDocument(document));
  }

  void deleteRole(String name) {
    policyNames(name)
        .forEach(policy -> iam.deleteRolePolicy(r -> r.roleName(name).policyName(policy)));
    iam.deleteRole(r -> r.roleName(name));
  }

  Map<String, String> tagsOf(String name) {
    return role(name).tags().stream().collect(Collectors.toMap(Tag::key, Tag::value));
  }

  List<String> policyNames(String name) {
    return iam.listRolePoliciesPaginator(r -> r.roleName(name)).policyNames().stream().toList();
  }

  JsonNode trustOf(String name) {
    return stored(role(name).assumeRolePolicyDocument());
  }

  JsonNode policyOf(String name) {
    return stored(
        iam.getRolePolicy(r -> r.roleName(name).policyName(vendor.policyName())).policyDocument());
  }

  void assertVendorRole(String name, JsonNode trust, boolean lowering) {
    assertThat(trustOf(name)).isEqualTo(sorted(trust));
    assertThat(policyOf(name)).isEqualTo(sorted(vendor.policy(name, lowering)));
  }

  /** The associations of the agent's service account. */
  List<PodIdentityAssociation> associations() {
    return associations(VendorModule.AGENT);
  }

  List<PodIdentityAssociation> associations(String inNamespace) {
    var eks = cluster.eks();
    return eks
        .listPodIdentityAssociations(r -> r.clusterName(cluster.name()).namespace(inNamespace))
        .associations()
        .stream()
        .map(
            listed ->
                eks.describePodIdentityAssociation(
                        r -> r.clusterName(cluster.name()).associationId(listed.associationId()))
                    .association())
        .toList();
  }

  /** An Auto Scaling group whose minimum Coral has lowered from 3 to 1. */
  void addLoweredGroup() {
    addScalingGroup(
        "work",
        1,
        1,
        9,
        Map.of(
            "kubernetes.io/cluster/" + cluster.name(),
            "owned",
            "coral.zoorik.com/original-min",
            "3",
            "coral.zoorik.com/lowered-min",
            "1"));
  }

  void addScalingGroup(String name, int min, int desired, int max, Map<String, String> tags) {
    var scaling = aws.autoScaling(aws.region());
    var sdkTags =
        tags.entrySet().stream()
            .map(
                tag ->
                    software.amazon.awssdk.services.autoscaling.model.Tag.builder()
                        .key(tag.getKey())
                        .value(tag.getValue())
                        .build())
            .toList();
    scaling.createLaunchConfiguration(
        r -> r.launchConfigurationName(name).imageId("ami-12345678").instanceType("t3.small"));
    scaling.createAutoScalingGroup(
        r ->
            r.autoScalingGroupName(name)
                .launchConfigurationName(name)
                .availabilityZones(aws.region() + "a")
                .minSize(min)
                .desiredCapacity(desired)
                .maxSize(max)
                .tags(sdkTags));
  }

  List<String> addons() {
    return cluster.eks().listAddons(r -> r.clusterName(cluster.name())).addons();
  }

  /** The roles that the agent's running pods can get from AWS now. */
  List<String> rolesOfAgent() {
    return target.agentPods().stream().flatMap(pod -> roleOf(pod).stream()).distinct().toList();
  }

  Optional<String> roleOf(Pod pod) {
    return cluster.roleOfPod(VendorModule.AGENT, VendorModule.AGENT, Target.environment(pod));
  }

  private static JsonNode stored(String encoded) {
    return sorted(Json.parse(URLDecoder.decode(encoded, UTF_8)));
  }

  /** IAM reorders lists of strings. Nothing else is evened out. */
  private static JsonNode sorted(JsonNode document) {
    JsonNode copy = document.deepCopy();
    for (JsonNode list :
        Stream.of("Action", "aws:TagKeys").flatMap(key -> copy.findValues(key).stream()).toList()) {
      if (list instanceof ArrayNode items) {
        var ordered = items.valueStream().sorted(Comparator.comparing(JsonNode::asText)).toList();
        items.removeAll().addAll(ordered);
      }
    }
    return copy;
  }
}
