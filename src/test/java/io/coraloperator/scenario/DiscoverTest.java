package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.cli.ByHand;
import io.coraloperator.cli.Run;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.oci.OkeCluster;
import io.coraloperator.sandbox.oci.Tenancy;
import io.coraloperator.sandbox.process.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.eks.model.CreateNodegroupRequest;
import software.amazon.awssdk.services.eks.model.Taint;

/**
 * The command is a process of its own here, since each SDK reads its sign-in from the environment.
 */
@SmallChart
class DiscoverTest extends SandboxTest {
  private static final String CANARY = "canary-in-values";
  private static final String OKE_POOL =
      """
      {"name": "%s", "nodeShape": "VM.Standard.E5.Flex", "nodeShapeConfig": {"ocpus": 2}, "initialNodeLabels": [%s],
       "nodeSourceDetails": {"sourceType": "IMAGE", "imageId": "ocid1.image.oc1.iad.one"},
       "nodeConfigDetails": {"size": 3, "definedTags": {%s},
         "placementConfigs": [{"availabilityDomain": "Uocm:US-ASHBURN-AD-1", "subnetId": "ocid1.subnet.oc1.iad.nodes"}],
         "nodePoolPodNetworkOptionDetails": {"cniType": "OCI_VCN_IP_NATIVE", "podSubnetIds": ["ocid1.subnet.oc1.iad.pods"]}}}
      """;

  private final ByHand byHand = new ByHand(sandbox);
  private final Path out = sandbox.workspace().path(namespace + "-tree");
  private final List<String> tokens = new ArrayList<>();

  private AksCluster aks;
  private OkeCluster oke;

  @Test
  void aVariedFleetOnThreeCloudsIsAdoptedWithNoChange() throws IOException {
    var aws = eksFleet();
    var tenant = aksFleet();
    var tenancy = okeFleet();
    secret("aws", aws.secretData());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    secret("oci", tenancy.secretData());
    var start = traffic.mark();

    var runs =
        List.of(
            discover(
                byHand.variables(aws),
                "aws",
                "--all-regions",
                "--credentials-secret=" + namespace + "/aws"),
            discover(
                byHand.variables(tenant), "azure", "--credentials-secret=" + namespace + "/azure"),
            discover(
                byHand.variables(tenancy), "oci", "--credentials-secret=" + namespace + "/oci"));

    assertThat(runs).allSatisfy(run -> assertThat(run.status()).as(run.out() + run.err()).isZero());
    assertThat(runs.getFirst().out())
        .contains(
            "Found 3 clusters, with 2 agents, 3 add-ons and 3 pools",
            "kubectl apply --server-side -f " + out.resolve("secrets"));
    assertThat(writesSince(start)).isEmpty();
    assertSecretsStayOutOfGit();

    management()
        .kubectl("apply", "--server-side", "-f", out.resolve("secrets").toString(), "-o=name");
    var resources = apply(out);
    assertThat(resources).hasSize(6 + 4 + 9).extracting(KubeObject::name).doesNotHaveDuplicates();
    assertThat(resources).filteredOn(resource -> resource.at("/spec").has("agent")).hasSize(4);
    for (var resource : resources) {
      var ready =
          awaitCondition(
              resource,
              "a plan",
              it -> it.getType().equals("Ready") && !it.getReason().equals("Progressing"));
      assertThat(ready.getReason())
          .as(resource + ": " + ready.getMessage())
          .isIn("Reconciled", "ChangesPending");
      assertThat(resource.at("/status/plan").valueStream())
          .as(resource.toString())
          .allSatisfy(
              change ->
                  assertThat(change.findValuesAsText("path"))
                      .as(change.toString())
                      .isNotEmpty()
                      .isSubsetOf("tags.coral-operator-declared", "oke.autoscaler"));
    }

    var before = poolsWithoutMarks();
    var mark = traffic.mark();
    resources.forEach(resource -> resource.edit("spec: {mode: Apply}"));
    resources.forEach(this::awaitReady);

    assertThat(writesSince(mark))
        .isNotEmpty()
        .allSatisfy(
            write ->
                assertThat(write.operation() + " " + write.subject())
                    .matches(
                        "PATCH .*/secrets/sh.helm.release.v1.*|TagResource .*|PUT agentPools .*|UpdateNodePool .*"));
    assertThat(poolsWithoutMarks()).isEqualTo(before);
  }

  @Test
  void whatCannotBeReadIsListedAndASecondRunRewritesNothing() throws IOException {
    var tenant = sandbox.azure().newTenant();
    var subscription = tenant.newSubscription();
    var host = sandbox.lightClusters().add();
    var prod = tenant.addCluster(subscription, "fleet", "prod", host);
    var old = tenant.addCluster(subscription, "fleet", "old", sandbox.lightClusters().add());
    var other =
        tenant.addCluster(
            tenant.newSubscription(), "fleet", "other", sandbox.lightClusters().add());
    var closed = sandbox.lightClusters().add();
    tenant.addCluster(subscription, "fleet", "closed", closed);
    closed.shutDown();
    byHand.agent(host, agentChart(), "clusterResourceId: '%s'".formatted(prod.id()));
    byHand.install(
        host,
        "default",
        "metrics",
        sandbox.registry().services().ociUrl() + "/aws-cloudwatch-metrics",
        "0.0.11",
        "{}");
    var unknown =
        sandbox
            .registry()
            .newRepository()
            .add(sandbox.registry().pack("in-house", "1.0.0", Map.of()));
    byHand.install(host, "default", "in-house", unknown.ociUrl() + "/in-house", "1.0.0", "{}");
    traffic
        .on(call -> call.is("arm", "LIST agentPools"))
        .times(1)
        .answer(Response.json(429, "{}").withHeader("Retry-After", "0"));

    var first = discover(byHand.afterAzLogin(tenant), "azure");

    assertThat(first.out())
        .contains(
            "Found 4 clusters, with 1 agent, 1 add-on and 4 pools",
            "--chart-repository in-house=URL",
            "could not read its agent and Helm releases",
            "its plan will have: Create Managed identity");
    assertThat(first.status()).isOne();
    assertThat(files().values())
        .anyMatch(text -> text.contains("https://aws.github.io/eks-charts"));

    old.delete();
    prod.addPool("blue", Map.of("count", 2));
    prod.alterPool("system", pool -> pool.put("count", 5));
    tenant.application().deny("Microsoft.ContainerService/", other.subscriptionId());
    var before = files();

    var second = discover(byHand.afterAzLogin(tenant), "azure", "-o", "json").json();

    assertThat(files()).containsAllEntriesOf(before).hasSize(before.size() + 1);
    assertThat(second.path("created").toString()).contains("pool-blue.yaml");
    assertThat(second.path("unlisted").toString()).contains("kustomization.yaml: pool-blue.yaml");
    assertThat(second.path("differing"))
        .singleElement()
        .asString()
        .contains("pool-system.yaml: spec.size");
    assertThat(second.path("gone")).singleElement().asString().contains("CoralCluster old-");
    assertThat(second.path("gaps").toString())
        .contains("subscription " + other.subscription() + ": could not read its clusters");
  }

  private AwsAccount eksFleet() {
    var aws = sandbox.aws().newAccount();
    var euHost = sandbox.lightClusters().add();
    var eu = aws.addCluster("prod", euHost);
    new VendorModule(eu).apply("zoorik-agent-prod", false, true);
    tokens.add(
        byHand.agent(
            euHost,
            agentChart(),
            "clusterResourceId: '%s', scrapeIntervalSeconds: 45, openshift: false, agentEnv: {PROXY: %s, PIN: '0042', EMPTY: null}, webhook: {}"
                .formatted(eu.arn(), CANARY)));
    eu.eks()
        .createAddon(
            r ->
                r.clusterName("prod")
                    .addonName("coredns")
                    .configurationValues("{\"replicaCount\": 3}"));
    byHand.install(
        euHost,
        "default",
        "dns",
        sandbox.registry().services().ociUrl() + "/external-dns",
        "1.21.1",
        "{serviceAccount: {annotations: {eks.amazonaws.com/role-arn: '%s'}}, extraArgs: [--key=%s], big: 12345678901}"
            .formatted(aws.iamArn("role/dns"), CANARY));
    var nodes =
        CreateNodegroupRequest.builder()
            .clusterName("prod")
            .nodeRole(aws.iamArn("role/nodes"))
            .subnets("subnet-b", "subnet-a")
            .build();
    eu.eks()
        .createNodegroup(
            nodes.toBuilder()
                .nodegroupName("Fixed_1")
                .scalingConfig(s -> s.minSize(2).desiredSize(2).maxSize(2))
                .labels(Map.of("on", "yes", "mode", "0644"))
                .taints(Taint.builder().key("db").effect("NO_SCHEDULE").build())
                .build());
    eu.eks()
        .createNodegroup(
            nodes.toBuilder()
                .nodegroupName("lowered")
                .scalingConfig(s -> s.minSize(1).desiredSize(2).maxSize(9))
                .capacityType("SPOT")
                .instanceTypes("m5.large", "m6i.large")
                .tags(
                    Map.of(
                        "coral.zoorik.com/original-min", "3", "coral.zoorik.com/lowered-min", "1"))
                .build());
    eu.eks()
        .createNodegroup(
            nodes.toBuilder()
                .nodegroupName("templated")
                .launchTemplate(t -> t.name("nodes").version("4"))
                .build());

    // Its role is a team's own, with no tag.
    var usHost = sandbox.lightClusters().add();
    var us = aws.addCluster("us-east-1", "prod", usHost);
    new VendorModule(us).apply("teams-own", true, false);
    aws.iam().untagRole(r -> r.roleName("teams-own").tagKeys("zoorik-cluster"));
    tokens.add(
        byHand.agent(
            usHost,
            agentChart(),
            "clusterResourceId: '%s', serviceAccount: {annotations: {eks.amazonaws.com/role-arn: '%s'}}"
                .formatted(us.arn(), aws.iamArn("role/teams-own"))));
    aws.addCluster("no-agent", sandbox.lightClusters().add());
    return aws;
  }

  private Tenant aksFleet() {
    var tenant = sandbox.azure().newTenant();
    var host = sandbox.lightClusters().add();
    aks = tenant.addCluster(tenant.newSubscription(), "Fleet", "Prod", host);
    var identity =
        tenant
            .put(
                aks.agentIdentityId(),
                Map.of("location", "westeurope", "tags", Map.of("zoorik-cluster", aks.id())))
            .path("properties");
    tenant.put(
        aks.agentIdentityId() + "/federatedIdentityCredentials/zoorik-agent",
        Map.of(
            "properties",
            Map.of(
                "issuer",
                aks.issuer(),
                "subject",
                AksTest.SUBJECT,
                "audiences",
                List.of("api://AzureADTokenExchange"))));
    var role =
        aks.subscriptionId()
            + "/providers/Microsoft.Authorization/roleDefinitions/"
            + UUID.randomUUID();
    tenant.put(
        role,
        Map.of(
            "properties",
            Map.of(
                "roleName",
                AksTest.V1,
                "permissions",
                List.of(Map.of("actions", AksTest.V1_ACTIONS)),
                "assignableScopes",
                List.of(aks.subscriptionId()))));
    tenant.put(
        aks.id() + "/providers/Microsoft.Authorization/roleAssignments/" + UUID.randomUUID(),
        Map.of(
            "properties",
            Map.of(
                "roleDefinitionId", role, "principalId", identity.path("principalId").asText())));
    tokens.add(
        byHand.agent(
            host,
            agentChart(),
            "clusterResourceId: '%s', serviceAccount: {annotations: {azure.workload.identity/client-id: %s}}"
                .formatted(aks.id(), identity.path("clientId"))));
    aks.addPool(
        "spot",
        Map.of(
            "count",
            2,
            "enableAutoScaling",
            true,
            "minCount",
            0,
            "maxCount",
            5,
            "scaleSetPriority",
            "Spot",
            "spotMaxPrice",
            0.07,
            "availabilityZones",
            List.of("2", "1"),
            "nodeLabels",
            Map.of("team", "batch")));
    tenant
        .addCluster(tenant.newSubscription(), "Fleet", "Prod", sandbox.lightClusters().add())
        .withLocalAccounts();
    return tenant;
  }

  private Tenancy okeFleet() {
    var tenancy = sandbox.oci().newTenancy();
    tenancy.addTagNamespace("teams", "cluster_autoscaler");
    var host = sandbox.lightClusters().add();
    oke = tenancy.addCluster(host);
    oke.addPool(OKE_POOL.formatted("plain", "{\"key\": \"name\", \"value\": \"plain\"}", ""));
    for (var role : List.of("allowed", "managed")) {
      oke.addPool(
          OKE_POOL.formatted(
              role,
              "{\"key\": \"oke.oraclecloud.com/cluster_autoscaler\", \"value\": \"%s\"}"
                  .formatted(role),
              "\"teams\": {\"cluster_autoscaler\": \"%s\"}".formatted(role)));
    }
    byHand.install(
        host,
        "kube-system",
        "autoscaler",
        sandbox.registry().services().ociUrl() + "/cluster-autoscaler",
        "9.59.0",
        "{cloudProvider: oci, autoscalingGroups: [{name: %s, minSize: 1, maxSize: 7}]}"
            .formatted(oke.pool("managed").path("id")));
    tokens.add(byHand.agent(host, agentChart(), "clusterName: oke"));
    return tenancy;
  }

  /** AKS and OKE take a tag only with the whole pool. */
  private List<ObjectNode> poolsWithoutMarks() {
    return Stream.concat(Stream.of("system", "spot").map(aks::pool), oke.pools().stream())
        .map(
            pool -> {
              ObjectNode copy = pool.<ObjectNode>deepCopy().without("eTag");
              Stream.of("tags", "freeformTags")
                  .forEach(tags -> copy.withObjectProperty(tags).remove("coral-operator-declared"));
              copy.withArrayProperty("initialNodeLabels")
                  .removeIf(label -> label.path("value").asText().equals("disabled"));
              copy.properties()
                  .removeIf(
                      field -> field.getValue().isContainerNode() && field.getValue().isEmpty());
              return copy;
            })
        .toList();
  }

  private void assertSecretsStayOutOfGit() throws IOException {
    var tracked =
        sandbox
            .workspace()
            .run(
                "sh",
                "-c",
                "cd '%s' && git init -q . && git ls-files --others --exclude-standard | xargs cat && rm -rf .git"
                    .formatted(out));
    assertThat(tracked)
        .contains("scrapeIntervalSeconds: 45")
        .doesNotContain(CANARY, "0042", "kind: Secret\nmetadata");
    assertThat(String.join("", files().values())).contains(CANARY).doesNotContain(tokens);
    assertThat(files().keySet())
        .filteredOn(
            file -> file.startsWith(out.resolve("secrets")) && file.toString().endsWith(".yaml"))
        .hasSize(4)
        .allSatisfy(
            file ->
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------"));
  }

  private List<KubeObject> apply(Path tree) {
    return management()
        .apply(namespace, management().kubectl("kustomize", tree.toString()))
        .stream()
        .filter(resource -> !resource.namespace().isEmpty())
        .toList();
  }

  private Map<Path, String> files() throws IOException {
    try (var files = Files.walk(out)) {
      return files
          .filter(Files::isRegularFile)
          .collect(Collectors.toMap(file -> file, Child::read));
    }
  }

  private Run discover(Map<String, String> variables, String... arguments) {
    return Run.process(
        sandbox.workspace(),
        Run.fromClasses(sandbox.workspace()),
        variables,
        Stream.of(
                Stream.of("discover"),
                Stream.of(arguments),
                Stream.of("--out=" + out, "-n", namespace))
            .flatMap(part -> part)
            .toArray(String[]::new));
  }

  @Test
  void anAgentWithNoReleaseAndAPoolsNewerSettingsAreDeclared() throws IOException {
    var tenant = sandbox.azure().newTenant();
    var target = leaseTarget();
    var prod = tenant.addCluster(tenant.newSubscription(), "fleet", "prod", target);
    prod.addPool(
        "tuned",
        Map.of(
            "count",
            1,
            "enableFIPS",
            true,
            "kubeletConfig",
            Map.of("podMaxPids", 500),
            "upgradeSettings",
            Map.of("drainTimeoutInMinutes", 45)));
    var objects =
        target.helm(
            "template",
            "coral-agent",
            agentChart().reference(),
            "--version=" + agentChart().version(),
            "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
            "--set=connectToken.value=" + sandbox.controlPlane().issueToken(),
            "--set=clusterResourceId=" + prod.id(),
            "--set=agentEnv.PROXY=" + CANARY,
            "--set=image.tag=" + agentChart().version());
    target.applyAs("zoorikctl", objects.substring(objects.indexOf("---")));
    await("the agent to enrol", () -> target.agentCredential().isPresent());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));

    var run =
        discover(
            byHand.variables(tenant),
            "azure",
            "--credentials-secret=" + namespace + "/azure",
            "--chart-repository=coral-agent=" + agentChart().repository().ociUrl());

    assertThat(run.out()).contains("with 1 agent");
    assertThat(String.join("", files().values()))
        .contains("fips: true", "podMaxPids: 500", "drainTimeoutMinutes: 45", CANARY);
    management()
        .kubectl("apply", "--server-side", "-f", out.resolve("secrets").toString(), "-o=name");
    var cluster =
        apply(out).stream()
            .filter(resource -> resource.at("/spec").has("agent"))
            .findFirst()
            .orElseThrow();
    awaitReason(cluster, "ChangesPending");
    assertThat(plan(cluster)).contains("Update Coral's agent, installed by zoorikctl");
  }
}
