package io.coraloperator.sandbox.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import java.net.URI;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One Entra tenant and all that its subscriptions hold. Its public methods act out of band, as
 * another person would: they are not recorded, throttled or denied, and show at once.
 */
public final class Tenant {
  private final String id;
  private final Application application;
  private final Behaviour behaviour = new Behaviour();
  private final List<String> subscriptions = new CopyOnWriteArrayList<>();
  private final Set<String> groups = new HashSet<>();
  private final AzureCloud cloud;
  private final Entra entra;

  final Rates rates = new Rates(behaviour);
  final Operations operations = new Operations(this);
  final ManagedClusters clusters = new ManagedClusters(this);
  final AgentPools pools = new AgentPools(this);
  final Identities identities = new Identities(this);
  final FederatedCredentials credentials = new FederatedCredentials(this);
  final RoleDefinitions roles = new RoleDefinitions(this);
  final RoleAssignments assignments = new RoleAssignments(this);

  Tenant(AzureCloud cloud, Entra entra, String id, String clientId) {
    this.id = id;
    this.application = new Application(clientId);
    this.cloud = cloud;
    this.entra = entra;
  }

  public String id() {
    return id;
  }

  public Application application() {
    return application;
  }

  public Behaviour behaviour() {
    return behaviour;
  }

  /** A CoralAccount's {@code spec.azure} for this tenant, without its Secret reference. */
  public ObjectNode accountSpec() {
    return Json.object()
        .put("tenantId", id)
        .put("clientId", application.clientId())
        .put("resourceManagerEndpoint", endpoint().toString())
        .put("authorityHost", cloud.authorityHost().toString());
  }

  /** Whether Entra has issued the token in this tenant, for this audience. */
  public boolean hasIssued(String token, String audience) {
    return entra
        .verify(token)
        .filter(grant -> grant.tenant() == this && grant.audience().equals(audience))
        .isPresent();
  }

  public String newSubscription() {
    return addSubscription(UUID.randomUUID().toString());
  }

  public String addSubscription(String subscription) {
    subscriptions.add(Ids.lower(subscription));
    return subscription;
  }

  /** A cluster with Entra sign-in, workload identity and one system pool, in a new or old group. */
  public synchronized AksCluster addCluster(
      String subscription, String group, String name, ClusterHost host) {
    groups.add(Ids.lower(subscription + "/" + group));
    var cluster = new AksCluster(this, subscription, group, name, host);
    clusters.add(cluster);
    host.trustTokens(
        token ->
            entra
                .verify(token)
                .filter(grant -> grant.tenant() == this)
                .filter(grant -> grant.audience().equals(Entra.AKS_AUDIENCE))
                .flatMap(_ -> cluster.signIn()));
    host.injectEnv(cluster::podEnvironment);
    return cluster;
  }

  /** The resource as a GET returns it, if it is there. */
  public Optional<JsonNode> get(String resourceId) {
    try {
      return Optional.of(send("GET", resourceId, Json.object()));
    } catch (ArmError error) {
      if (error.response().status() == 404) {
        return Optional.empty();
      }
      throw error;
    }
  }

  public JsonNode put(String resourceId, Object body) {
    return send("PUT", resourceId, Json.tree(body));
  }

  /** Reads the resource, lets the caller change it, and writes it back. */
  public synchronized void edit(String resourceId, Consumer<ObjectNode> change) {
    var resource = (ObjectNode) get(resourceId).orElseThrow();
    change.accept(resource);
    put(resourceId, resource);
  }

  public void delete(String resourceId) {
    send("DELETE", resourceId, Json.object());
  }

  public synchronized List<JsonNode> customRoles() {
    return copies(roles.store.under(RoleDefinitions.TENANT));
  }

  /** The assignments at a scope and below. */
  public synchronized List<JsonNode> roleAssignments(String scope) {
    return copies(assignments.store.under(scope));
  }

  public synchronized List<JsonNode> federatedCredentials(String identityId) {
    return copies(credentials.store.under(identityId));
  }

  synchronized void deleteGroup(String subscription, String group) {
    var scope = "/subscriptions/" + subscription + "/resourceGroups/" + group;
    groups.remove(Ids.lower(subscription + "/" + group));
    Stream.of(clusters.store, pools.store, identities.store, credentials.store, assignments.store)
        .forEach(store -> store.removeUnder(scope));
  }

  boolean has(String subscription) {
    return subscriptions.contains(Ids.lower(subscription));
  }

  URI endpoint() {
    return cloud.resourceManagerEndpoint();
  }

  synchronized Response route(ArmRequest request) {
    operations.finishDue();
    var group = request.group();
    if (!group.isEmpty() && !groups.contains(request.subscription() + "/" + group)) {
      throw new ArmError(
          404, "ResourceGroupNotFound", "Resource group '" + group + "' could not be found.");
    }
    // An assignment outlives its cluster, the harder case, and can then only be deleted.
    if (Ids.lower(request.scope()).contains("/managedclusters/")
        && !request.verb().equals("DELETE")) {
      clusters.store.require(request.scope());
    }
    return switch (Ids.lower(request.type())) {
      case "subscriptions" -> page(request, subscriptions.stream().map(this::describe).toList());
      case "managedclusters", "listclusterusercredential" -> clusters.handle(request);
      case "agentpools" -> pools.handle(request);
      case "upgradeprofiles", "upgradenodeimageversion" -> pools.handleImage(request);
      case "operations" -> operations.handle(request);
      case "userassignedidentities" -> identities.handle(request);
      case "federatedidentitycredentials" -> credentials.handle(request);
      case "roledefinitions" -> roles.handle(request);
      case "roleassignments" -> assignments.handle(request);
      default -> throw request.unsupported();
    };
  }

  /** One page of a list. Where there are several, the first is empty. */
  Response page(ArmRequest request, List<ObjectNode> items) {
    int size = behaviour.pageSize;
    var query = new TreeMap<>(request.http().query());
    var token = query.get("$skiptoken");
    int from = token == null ? 0 : Math.min(Integer.parseInt(token), items.size());
    int to = token == null && items.size() > size ? 0 : Math.min(from + size, items.size());
    var body = Json.object();
    body.putArray("value").addAll(items.subList(from, to));
    if (to < items.size()) {
      query.put("$skiptoken", String.valueOf(to));
      var next =
          query.entrySet().stream()
              .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
              .collect(Collectors.joining("&"));
      body.put("nextLink", endpoint() + request.http().uri().getRawPath() + "?" + next);
    }
    return Response.json(200, body);
  }

  private ObjectNode describe(String subscription) {
    return Json.object()
        .put("id", "/subscriptions/" + subscription)
        .put("subscriptionId", subscription)
        .put("tenantId", id)
        .put("state", "Enabled");
  }

  private JsonNode send(String method, String resourceId, JsonNode body) {
    var bytes = body.toString().getBytes(UTF_8);
    var request = new Request(method, URI.create(resourceId), Map.of(), bytes, Optional.empty());
    return Json.parse(route(ArmRequest.of(request)).text());
  }

  private static List<JsonNode> copies(List<ObjectNode> resources) {
    return resources.stream().<JsonNode>map(ObjectNode::deepCopy).toList();
  }
}
