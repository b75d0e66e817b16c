package io.coraloperator.sandbox.oci;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;

/** One tenancy. Its monitor guards all that is in it. */
public final class Tenancy {
  /** An RSA key is slow to make, and a signature names its tenancy too. */
  private static final KeyPair FIRST_KEY = newKey();

  private final String id = OciCloud.ocid("tenancy", "");
  private final String compartment = OciCloud.ocid("compartment", "");
  private final String user = OciCloud.ocid("user", "");
  private final Map<String, OkeCluster> clusters = new LinkedHashMap<>();
  private final Set<String> denied = ConcurrentHashMap.newKeySet();
  private volatile KeyPair key = FIRST_KEY;

  final List<Instance> instances = new CopyOnWriteArrayList<>();
  final WorkRequests work = new WorkRequests();
  final TagNamespaces tags = new TagNamespaces(this);
  final NodePools pools = new NodePools(this);
  final Iam iam = new Iam(this);
  public final InstancePools instancePools = new InstancePools(this);

  Tenancy() {}

  public String id() {
    return id;
  }

  public String compartment() {
    return compartment;
  }

  public String user() {
    return user;
  }

  public KeyPair apiKey() {
    return key;
  }

  /** Replaces the user's API key; the old one stops working. */
  public void rotateKey() {
    key = newKey();
  }

  public String fingerprint() {
    return HexFormat.ofDelimiter(":").formatHex(DigestUtils.md5(key.getPublic().getEncoded()));
  }

  /** The key as the console downloads it, with a label after the PEM. */
  public String keyPem() {
    var lines =
        Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(key.getPrivate().getEncoded());
    return "-----BEGIN PRIVATE KEY-----\n" + lines + "\n-----END PRIVATE KEY-----\nOCI_API_KEY";
  }

  /** A Secret made from the two files in ~/.oci. */
  public Map<String, String> secretData() {
    var config =
        """
        [DEFAULT]
        user=%s
        fingerprint=%s
        tenancy=%s
        region=us-ashburn-1
        key_file=~/.oci/oci_api_key.pem
        """
            .formatted(user, fingerprint(), id);
    return Map.of("config", config, "oci_api_key.pem", keyPem());
  }

  /** Takes the user's right to these operations away. */
  public void deny(String... operations) {
    denied.addAll(List.of(operations));
  }

  public void allowAll() {
    denied.clear();
  }

  public OkeCluster addCluster(ClusterHost host) {
    return addCluster(OciCloud.ocid("cluster", "iad"), host);
  }

  public synchronized OkeCluster addCluster(String ocid, ClusterHost host) {
    var cluster = new OkeCluster(this, ocid, host);
    clusters.put(ocid, cluster);
    return cluster;
  }

  public synchronized void addTagNamespace(String name, String... keys) {
    tags.add(name, List.of(keys));
  }

  /** How long work requests take from now on. */
  public synchronized void workTakes(Duration time) {
    work.duration = time;
  }

  /** Has work requests fail with this message from now on, or succeed again if it is null. */
  public synchronized void failWork(String message) {
    work.failure = message;
  }

  /** Leaves new pools out of lists until their work request has ended. */
  public synchronized void lagPoolLists() {
    pools.listsLag = true;
  }

  /** No policy lets OKE itself use the tag namespaces, so it cannot launch a tagged node. */
  public synchronized void forbidClustersToTag() {
    pools.clustersMayTag = false;
  }

  /**
   * As some users report: an update keeps the nodes' old defined tags, and no node shows its own.
   */
  public synchronized void makeNodeTagsOpaque() {
    pools.nodeTagsAreOpaque = true;
  }

  public Iam iam() {
    return iam;
  }

  /** An instance in a dynamic group that may do what the user may. The caller closes it. */
  public Instance newInstance() {
    var instance = new Instance(id);
    instances.add(instance);
    return instance;
  }

  public boolean signed(Request request) {
    var current = key;
    return instances.stream().anyMatch(instance -> instance.signed(request))
        || Signature.of(request)
            .filter(signature -> signature.keyId().equals(id + "/" + user + "/" + fingerprint()))
            .filter(signature -> signature.holds(request, current.getPublic()))
            .isPresent();
  }

  <T> T serve(String operation, Supplier<T> handler) {
    if (denied.contains(operation)) {
      throw OciError.notAuthorizedOrNotFound();
    }
    return now(handler);
  }

  /** Runs the action on the tenancy as it is at this moment. */
  synchronized <T> T now(Supplier<T> action) {
    work.finishDue();
    return action.get();
  }

  /** The name of the pool that a request is about, or else the OCID in its path. */
  synchronized String subject(OciRequest request) {
    return request.id().isEmpty() && request.http().method().equals("POST")
        ? request.body().path("name").asText()
        : pools.nameOf(request.id()).orElse(request.id());
  }

  void requireCompartment(String ocid) {
    if (!ocid.equals(compartment) && !ocid.equals(id)) {
      throw OciError.notAuthorizedOrNotFound();
    }
  }

  OkeCluster cluster(String ocid) {
    return Optional.ofNullable(clusters.get(ocid)).orElseThrow(OciError::notAuthorizedOrNotFound);
  }

  synchronized void forget(OkeCluster cluster) {
    clusters.remove(cluster.id());
    pools.forget(cluster);
  }

  Response listCompartments(OciRequest request) {
    requireCompartment(request.required("compartmentId"));
    return request.page(
        List.of(
            Json.object()
                .put("id", compartment)
                .put("compartmentId", id)
                .put("name", "fleet")
                .put("lifecycleState", "ACTIVE")),
        it -> request.selects(it, "compartmentId", "lifecycleState"));
  }

  Response listClusters(OciRequest request) {
    requireCompartment(request.required("compartmentId"));
    return request.page(
        clusters.values().stream().map(OkeCluster::json).toList(),
        it -> request.selects(it, "compartmentId"));
  }

  private static KeyPair newKey() {
    try {
      var generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return generator.generateKeyPair();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
