package io.coraloperator.sandbox.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real kube-apiserver with RBAC on, and an administrator's ways to call it. */
public final class ApiServer implements AutoCloseable {
  private final String name;
  private final Etcd etcd;
  private final Workspace workspace;
  private final Pki pki;
  private final URI uri = URI.create("https://127.0.0.1:" + Child.freePort());
  private final String adminToken = UUID.randomUUID().toString();
  private final Client http;
  private final List<String> command;
  private Child process;
  private final Path kubeconfig;
  private final KubernetesClient client;
  private Etcd.Snapshot baseline;
  private final List<Loop> loops = new CopyOnWriteArrayList<>();
  private volatile boolean onDemand;
  private Map<String, Long> lastSwept = Map.of();

  public ApiServer(String name, Etcd etcd, Pki pki, Workspace workspace) {
    this.name = name;
    this.etcd = etcd;
    this.pki = pki;
    this.workspace = workspace;
    command = command();
    process = new Child(command, Child.THRIFTY_GO, workspace.path(name + ".log"));
    http = new Client(pki);
    kubeconfig = workspace.write(name + "/kubeconfig", kubeconfig(adminToken));
    client =
        new KubernetesClientBuilder()
            .withConfig(
                new ConfigBuilder(Config.empty())
                    .withMasterUrl(uri.toString())
                    .withCaCertData(Kubeconfigs.base64(pki.caPem()))
                    .withOauthToken(adminToken)
                    .withNamespace("default")
                    .withRequestTimeout(60_000)
                    .withRequestRetryBackoffLimit(0)
                    .build())
            .build();
    process.awaitStarted(
        () -> answers("/readyz") && answers("/api/v1/namespaces/default/services/kubernetes"));
    markBaseline();
  }

  /** Kills the server and starts it again, with all its data. */
  public void restart() {
    process.close();
    process = new Child(command, Child.THRIFTY_GO, workspace.path(name + ".log"));
    process.awaitStarted(() -> answers("/readyz"));
  }

  private List<String> command() {
    var identity = pki.server("127.0.0.1");
    var certificate = workspace.write(name + "/tls.crt", identity.certificatePem());
    var key = workspace.write(name + "/tls.key", identity.keyPem());
    var tokens = workspace.write(name + "/tokens.csv", adminToken + ",admin,1,system:masters\n");
    return List.of(
        "kube-apiserver",
        "--etcd-servers=" + etcd.uri(),
        "--etcd-prefix=/" + name,
        "--etcd-compaction-interval=0",
        "--watch-cache=false",
        "--etcd-count-metric-poll-period=0",
        "--etcd-db-metric-poll-interval=0",
        "--bind-address=127.0.0.1",
        "--secure-port=" + uri.getPort(),
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--tls-cert-file=" + certificate,
        "--tls-private-key-file=" + key,
        "--token-auth-file=" + tokens,
        "--authorization-mode=RBAC",
        "--service-account-issuer=" + uri,
        "--service-account-key-file=" + certificate,
        "--service-account-signing-key-file=" + key,
        "--allow-privileged=true",
        "--enable-priority-and-fairness=false",
        // Nothing answers at a Service's address, and no call may leave loopback.
        "--enable-aggregator-routing=true",
        "--feature-gates=MutatingAdmissionPolicy=true",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
        "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,"
            // These rely on controllers that do not run here.
            + "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection");
  }

  /** An administrator's client. It is shared, so do not close it. */
  public KubernetesClient client() {
    return client;
  }

  /** An administrator's kubeconfig. */
  public Path kubeconfigFile() {
    return kubeconfig;
  }

  public String kubeconfig(String token) {
    return Kubeconfigs.of(name, uri, pki.caPem(), "token: " + token);
  }

  /** Runs real helm or kubectl as an administrator, and returns its output. */
  public String run(String tool, String... arguments) {
    var command = new ArrayList<>(List.of(tool));
    command.addAll(List.of(arguments));
    return workspace.run(kubeconfig, command);
  }

  /** Applies each document as kubectl would: server-side and strict. */
  public List<KubeObject> apply(String namespace, String yaml) {
    return applyAs("kubectl", namespace, yaml);
  }

  List<KubeObject> applyAs(String fieldManager, String namespace, String yaml) {
    return KubeObject.documents(yaml).stream()
        .map(document -> KubeObject.apply(this, fieldManager, namespace, document))
        .toList();
  }

  /** Makes the present content what {@link #wipe} goes back to. */
  public void markBaseline() {
    baseline = etcd.snapshot("/" + name);
  }

  /**
   * The resource version of every object, by its key in etcd below this server's prefix, as of
   * {@link Etcd#catchUp}.
   */
  public NavigableMap<String, Long> storedVersions() {
    return etcd.versions(name);
  }

  /** The keys in etcd, below this server's prefix, of what a namespace holds now. */
  List<String> keysIn(String namespace) {
    return etcd.keys("/" + name).stream()
        .filter(key -> key.contains("/" + namespace + "/"))
        .toList();
  }

  /** Stand-in controllers then watch nothing, and act only in {@link #runControllers}. */
  public void runControllersOnDemand() {
    onDemand = true;
  }

  /** Whether the loop is left to {@link #runControllers}. */
  boolean adopt(Loop loop) {
    return onDemand && loops.add(loop);
  }

  /** Tells whether there was anything new to act on. */
  public boolean runControllers() {
    loops.removeIf(Loop::isClosed);
    if (loops.isEmpty()) {
      return false;
    }
    var stored = storedVersions();
    var changed = changedKeys(lastSwept, stored);
    lastSwept = stored;
    return loops.stream().filter(loop -> loop.sweepIf(changed)).count() > 0;
  }

  private static Set<String> changedKeys(Map<String, Long> before, Map<String, Long> after) {
    if (before.equals(after)) {
      return Set.of();
    }
    var keys = new HashSet<>(before.keySet());
    keys.addAll(after.keySet());
    keys.removeIf(key -> Objects.equals(before.get(key), after.get(key)));
    return keys;
  }

  public void wipe() {
    baseline.restore();
  }

  Client http() {
    return http;
  }

  HttpRequest.Builder request(String pathAndQuery) {
    return HttpRequest.newBuilder(URI.create(uri + pathAndQuery))
        .header("Authorization", "Bearer " + adminToken);
  }

  JsonNode get(String path) {
    return send(request(path));
  }

  JsonNode send(String method, String path, String contentType, JsonNode body) {
    return send(
        request(path)
            .header("Content-Type", contentType)
            .method(method, HttpRequest.BodyPublishers.ofString(body.toString())));
  }

  JsonNode send(HttpRequest.Builder request) {
    var response = http.send(request);
    var body = response.body();
    if (response.statusCode() >= 300) {
      var message = body.startsWith("{") ? Json.parse(body).path("message").asText() : body;
      throw new KubernetesClientException(message, response.statusCode(), null);
    }
    return Json.parse(body);
  }

  private boolean answers(String path) {
    return http.send(request(path)).statusCode() == 200;
  }

  @Override
  public void close() {
    client.close();
    http.close();
    process.close();
  }
}
