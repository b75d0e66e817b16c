package io.coraloperator.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.inprocess.InProcessOperator;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A fresh Azure tenant with one AKS cluster, prod, and a CoralAccount that reaches it. */
abstract class AksTest extends SandboxTest {
  static final String V1 = "Zoorik Node Removal v1";
  static final String V2 = "Zoorik Node Removal v2";
  static final String SUBJECT = "system:serviceaccount:zoorik-agent:zoorik-agent";
  static final String ORIGINAL = "coral.zoorik.com_original-min";
  static final String LOWERED = "coral.zoorik.com_lowered-min";
  static final String LOWERING = "Microsoft.ContainerService/managedClusters/agentPools/write";
  static final List<String> V1_ACTIONS =
      List.of(
          "Microsoft.ContainerService/managedClusters/read",
          "Microsoft.ContainerService/managedClusters/agentPools/read",
          "Microsoft.ContainerService/managedClusters/agentPools/machines/read",
          "Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action",
          "Microsoft.Authorization/permissions/read");
  static final List<String> V2_ACTIONS =
      Stream.concat(V1_ACTIONS.stream(), Stream.of(LOWERING)).toList();

  /** How long Azure takes to show a write, or to finish an operation. */
  static final Duration LAG = Duration.ofSeconds(2);

  final Tenant tenant = sandbox.azure().newTenant();
  final Traffic.Mark start = traffic.mark();
  Target target;
  AksCluster prod;
  KubeObject account;

  @BeforeEach
  final void createClusterAndAccount() {
    if (operator() instanceof InProcessOperator) {
      tenant.behaviour().everythingTakes(LAG);
    }
    prod = tenant.addCluster(tenant.newSubscription(), "Fleet", "Prod", hostOfProd());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret() + "\r\n"));
    var azure = tenant.accountSpec();
    azure.putObject("credentialsSecretRef").put("namespace", namespace).put("name", "azure");
    account =
        apply(
            """
            apiVersion: coral-operator.io/v1alpha1
            kind: CoralAccount
            metadata: {name: %1$s}
            spec: {allowedNamespaces: [%1$s], tags: {team: platform}, azure: %2$s}
            """
                .formatted(namespace, azure));
    // Its own call to the cloud is then over before a test counts or disturbs any.
    awaitReady(account);
  }

  /** A class that never looks inside the cluster gives a light one, and has no target. */
  ClusterHost hostOfProd() {
    target = leaseTarget();
    return target;
  }

  AksCluster another(String subscription, String name) {
    return tenant.addCluster(subscription, "Fleet", name, sandbox.lightClusters().add());
  }

  KubeObject connect(AksCluster cluster) {
    return connect(cluster, "");
  }

  /** Applies a CoralCluster with an agent, with the given YAML merged into its spec. */
  KubeObject connect(AksCluster cluster, String more) {
    var name = cluster.name().toLowerCase(Locale.ROOT);
    tokenSecret(name + "-token");
    return applyCoral(
        "CoralCluster",
        name,
        "clusterResourceId: '%s', accountRef: {name: %s}, agent: %s"
            .formatted(cluster.id(), namespace, agentSpec(name + "-token")),
        more);
  }

  /** Waits until the resource is Ready, and Azure shows all that was written. */
  KubeObject ready(KubeObject resource) {
    awaitReady(resource);
    letPass(LAG);
    return resource;
  }

  /** Stands for the next drift check, and waits for its repairs. */
  void recheck(KubeObject resource) {
    reconcile(resource);
    ready(resource);
  }

  void disconnect(KubeObject resource) {
    resource.delete();
    awaitGone(resource);
    letPass(LAG);
  }

  /** The cloud has to say twice, a minute apart, that the cluster does not exist. */
  void disconnectGone(KubeObject resource) {
    resource.delete();
    await("a first not-found", () -> resource.at("/status/disconnect").has("notFoundSince"));
    awaitGone(resource);
    letPass(LAG);
  }

  /** A custom role that somebody else defined. Returns its id. */
  String defineRole(String name, List<String> actions, String scope) {
    var id = scope + "/providers/Microsoft.Authorization/roleDefinitions/" + UUID.randomUUID();
    var permissions = List.of(Map.of("actions", actions));
    tenant.put(
        id,
        Map.of(
            "properties",
            Map.of(
                "roleName", name, "permissions", permissions, "assignableScopes", List.of(scope))));
    return id;
  }

  /** Assigns a role to the agent's identity, as somebody else. Returns the assignment's id. */
  String assign(String roleId, String scope) {
    return assign(roleId, scope, identity().at("/properties/principalId").asText());
  }

  String assign(String roleId, String scope, String principalId) {
    var id = scope + "/providers/Microsoft.Authorization/roleAssignments/" + UUID.randomUUID();
    tenant.put(
        id, Map.of("properties", Map.of("roleDefinitionId", roleId, "principalId", principalId)));
    return id;
  }

  JsonNode createIdentity(String id, Map<String, String> tags) {
    return tenant.put(id, Map.of("location", "westeurope", "tags", tags));
  }

  String credentialId(String name) {
    return prod.agentIdentityId() + "/federatedIdentityCredentials/" + name;
  }

  void trust(String credential, String issuer, String subject) {
    var audiences = List.of("api://AzureADTokenExchange");
    tenant.put(
        credentialId(credential),
        Map.of("properties", Map.of("issuer", issuer, "subject", subject, "audiences", audiences)));
  }

  /** A pool whose minimum Coral has lowered from 3 to 1. */
  void addLoweredPool(String name) {
    prod.addPool(
        name,
        Map.of(
            "enableAutoScaling",
            true,
            "count",
            1,
            "minCount",
            1,
            "maxCount",
            9,
            "tags",
            Map.of(ORIGINAL, "3", LOWERED, "1")));
  }

  JsonNode identity() {
    return tenant.get(prod.agentIdentityId()).orElseThrow();
  }

  JsonNode role(String name) {
    return tenant.customRoles().stream()
        .filter(role -> role.at("/properties/roleName").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  String roleId(String name) {
    return prod.subscriptionId()
        + "/providers/Microsoft.Authorization/roleDefinitions/"
        + role(name).path("name").asText();
  }

  List<String> scopes(String roleName) {
    return role(roleName)
        .at("/properties/assignableScopes")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  void setActions(String roleId, List<String> actions) {
    tenant.edit(
        roleId,
        role -> role.withObject("/properties/permissions/0").set("actions", Json.tree(actions)));
  }

  List<String> credentialNames() {
    return tenant.federatedCredentials(prod.agentIdentityId()).stream()
        .map(it -> it.path("name").asText())
        .toList();
  }

  static Predicate<Call> arm(String operation) {
    return call -> call.is("arm", operation);
  }

  static List<String> cloudWritesSince(Traffic.Mark mark) {
    return writesSince(mark).stream()
        .filter(call -> call.service().equals("arm"))
        .map(Call::operation)
        .toList();
  }
}
