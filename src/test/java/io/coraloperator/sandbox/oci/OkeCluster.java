package io.coraloperator.sandbox.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.kube.Kubeconfigs;
import io.coraloperator.support.Text;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An OKE cluster, in front of a real API server that takes the tokens of OCI's CLI. */
public final class OkeCluster {
  public static final String VERSION = "v1.34.1";

  private final Tenancy tenancy;
  private final String id;
  private final ClusterHost host;
  private volatile String state = "ACTIVE";
  private volatile String privateEndpoint = "127.0.0.1:1";
  private volatile String type = "ENHANCED_CLUSTER";

  OkeCluster(Tenancy tenancy, String id, ClusterHost host) {
    this.tenancy = tenancy;
    this.id = id;
    this.host = host;
    host.trustTokens(this::verify);
  }

  public String id() {
    return id;
  }

  /** Old regions are in an OCID by their key, the others by their name. */
  public String region() {
    return regionKey().equals("iad") ? "us-ashburn-1" : regionKey();
  }

  String regionKey() {
    return id.split("\\.", -1)[3];
  }

  public void setPrivateEndpoint(URI address) {
    privateEndpoint = address.getAuthority();
  }

  public void makeBasic() {
    type = "BASIC_CLUSTER";
  }

  /** OCI goes on showing a deleted cluster until it is purged. */
  public void delete() {
    state = "DELETED";
    host.shutDown();
    tenancy.now(
        () -> tenancy.pools.of(this).peek(pool -> pool.put("lifecycleState", "DELETED")).toList());
  }

  public void purge() {
    tenancy.forget(this);
  }

  /** The pools of this name that are not deleted. OKE lets several share one. */
  public List<JsonNode> pools(String name) {
    return tenancy.now(() -> named(name).<JsonNode>map(ObjectNode::deepCopy).toList());
  }

  /** Every pool that it has had. */
  public List<JsonNode> pools() {
    return tenancy.now(() -> tenancy.pools.of(this).<JsonNode>map(ObjectNode::deepCopy).toList());
  }

  public JsonNode pool(String name) {
    return pools(name).stream()
        .collect(
            Collectors.collectingAndThen(
                Collectors.toList(),
                found -> {
                  assertThat(found).as("pools called " + name).hasSize(1);
                  return found.getFirst();
                }));
  }

  /** Makes a pool as another tool would, from the body of CreateNodePool. It is active at once. */
  public void addPool(String details) {
    var body =
        ((ObjectNode) Json.parse(details))
            .put("clusterId", id)
            .put("compartmentId", tenancy.compartment());
    tenancy.now(() -> tenancy.pools.converge(tenancy.pools.add(body)));
  }

  /** Changes a pool as the console or the autoscaler would, and lets its nodes follow at once. */
  public void editPool(String name, Consumer<ObjectNode> edit) {
    tenancy.now(
        () -> {
          var pool = named(name).findFirst().orElseThrow();
          edit.accept(pool);
          return tenancy.pools.fitNodes(pool);
        });
  }

  public void resizePool(String name, int size) {
    editPool(name, pool -> pool.withObjectProperty("nodeConfigDetails").put("size", size));
  }

  /** What {@code oci ce cluster create-kubeconfig} writes. */
  public String execKubeconfig() {
    // OKE leaves the kind empty.
    return "---\n"
        + Kubeconfigs.exec(
                "context-c1",
                host,
                "oci",
                "ce cluster generate-token --cluster-id %s --region %s".formatted(id, region()))
            .replace("kind: Config", "kind: \"\"");
  }

  ObjectNode json() {
    var cluster =
        Json.object()
            .put("id", id)
            .put("name", "cluster1")
            .put("compartmentId", tenancy.compartment())
            .put("kubernetesVersion", VERSION)
            .put("lifecycleState", state)
            .put("type", type);
    cluster
        .putObject("endpoints")
        .putNull("kubernetes")
        .put("publicEndpoint", host.endpoint().getAuthority())
        .put("privateEndpoint", privateEndpoint);
    cluster.putArray("clusterPodNetworkOptions").addObject().put("cniType", "OCI_VCN_IP_NATIVE");
    return cluster;
  }

  Response describe() {
    return OciRequest.found(json());
  }

  Response kubeconfig(OciRequest request) {
    if (!request.body().path("tokenVersion").asText().equals("2.0.0")) {
      throw OciError.invalid("Invalid tokenVersion");
    }
    if (!request.body().path("endpoint").asText("PUBLIC_ENDPOINT").equals("PUBLIC_ENDPOINT")) {
      throw OciError.invalid("Invalid endpoint: Target endpoint is not available.");
    }
    return Response.of(200, "application/x-yaml", execKubeconfig().getBytes(UTF_8));
  }

  private Stream<ObjectNode> named(String name) {
    return tenancy
        .pools
        .of(this)
        .filter(pool -> pool.path("name").asText().equals(name))
        .filter(pool -> !pool.path("lifecycleState").asText().equals("DELETED"));
  }

  /** A token is the URL of a signed request that was never sent. */
  private Optional<ClusterHost.Principal> verify(String token) {
    var address =
        "https://containerengine.%s.oraclecloud.com/cluster_request/%s?".formatted(region(), id);
    var url = Text.of(org.apache.commons.codec.binary.Base64.decodeBase64(token));
    if (!url.startsWith(address)
        || !Base64.getUrlEncoder().encodeToString(url.getBytes(UTF_8)).equals(token)) {
      return Optional.empty();
    }
    var uri = URI.create(url);
    var headers = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
    new Request("GET", uri, Map.of(), new byte[0], Optional.empty())
        .query()
        .forEach((name, value) -> headers.put(name, List.of(value)));
    headers.put("host", List.of(uri.getHost()));
    return tenancy.signed(
            new Request("GET", URI.create(uri.getPath()), headers, new byte[0], Optional.empty()))
        ? Optional.of(new ClusterHost.Principal(tenancy.user(), true))
        : Optional.empty();
  }
}
