package io.coraloperator.sandbox.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.ClusterHost.PodAccount;
import io.coraloperator.sandbox.ClusterHost.Principal;
import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.process.Workspace;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A target cluster, on lease. The operator reaches it through its front, where calls are recorded.
 * The client, helm and kubectl given here go around the front.
 */
public final class Target implements ClusterHost, AutoCloseable {
  private final String name;
  private final ApiServer server;
  private final Consumer<ApiServer> giveBack;
  private final Pki pki;
  private final Front front;
  private final Kubelet kubelet;
  private final Workloads workloads;
  private final NamespaceReaper namespaces;
  private final String adminToken;
  private boolean closed;

  Target(
      String name,
      ApiServer server,
      Traffic traffic,
      ControlPlane controlPlane,
      Consumer<ApiServer> giveBack) {
    this.name = name;
    this.server = server;
    this.giveBack = giveBack;
    pki = Pki.create(name + "-ca");
    front = new Front(name, server, pki, traffic);
    kubelet = new Kubelet(server.client(), new Agent(server, controlPlane));
    workloads = new Workloads(server, kubelet);
    namespaces = new NamespaceReaper(server);
    adminToken = issueToken(new Principal("cluster-admin", true));
  }

  /** The scope of its calls. */
  public String name() {
    return name;
  }

  /** Whether the call went to this cluster, as in {@code traffic.on(target::received)}. */
  public boolean received(Call call) {
    return call.service().equals("kubernetes") && call.scope().equals(name);
  }

  @Override
  public URI endpoint() {
    return front.uri();
  }

  @Override
  public String caPem() {
    return pki.caPem();
  }

  @Override
  public String adminKubeconfig() {
    return kubeconfig("token: " + adminToken);
  }

  /**
   * A second endpoint, whose certificate is for another cluster's address, as on two private
   * networks.
   */
  public URI alsoServeAs(String host) {
    return front.alsoServeAs(host);
  }

  /** A second endpoint, whose certificate has only this name, as behind a tunnel. */
  public URI alsoServeWithCertificateFor(String host) {
    return front.serve(endpoint().getHost(), host);
  }

  public String adminToken() {
    return adminToken;
  }

  /** A kubeconfig for the front, with the given YAML as the body of its user. */
  public String kubeconfig(String user) {
    return Kubeconfigs.of(name, endpoint(), caPem(), user);
  }

  /** An administrator's kubeconfig with an inline client certificate. */
  public String clientCertificateKubeconfig() {
    var identity = pki.client("cluster-admin");
    return kubeconfig(
        "client-certificate-data: %s\nclient-key-data: %s"
            .formatted(
                Kubeconfigs.base64(identity.certificatePem()),
                Kubeconfigs.base64(identity.keyPem())));
  }

  /** A static token. A principal that is no admin has the rights that RBAC gives its name. */
  public String issueToken(Principal principal) {
    var token = UUID.randomUUID().toString();
    trustTokens(offered -> Optional.of(principal).filter(_ -> offered.equals(token)));
    return token;
  }

  @Override
  public void trustTokens(Function<String, Optional<Principal>> verifier) {
    front.trust(verifier);
  }

  @Override
  public void injectEnv(Function<PodAccount, Map<String, String>> injector) {
    kubelet.inject(injector);
  }

  @Override
  public void shutDown() {
    front.close();
  }

  /** An administrator's client. It is shared, so do not close it. */
  public KubernetesClient client() {
    return server.client();
  }

  public Path kubeconfigFile() {
    return server.kubeconfigFile();
  }

  /** Runs real helm, which trusts the sandbox's registry. */
  public String helm(String... arguments) {
    return server.run("helm", arguments);
  }

  public String run(Path program, String... arguments) {
    return server.run(program.toString(), arguments);
  }

  public String kubectl(String... arguments) {
    return server.run("kubectl", arguments);
  }

  /** Applies the documents, by default in the namespace "default", and returns the last. */
  public KubeObject apply(String yaml) {
    return applyAs("kubectl", yaml);
  }

  public KubeObject applyAs(String fieldManager, String yaml) {
    return server.applyAs(fieldManager, "default", yaml).getLast();
  }

  public KubeObject object(String apiVersion, String kind, String namespace, String objectName) {
    return new KubeObject(server, apiVersion, kind, namespace, objectName);
  }

  /**
   * Puts Kubernetes' own controllers and scheduler in place of the stand-ins. The caller closes
   * them.
   */
  public RealControllers runRealControllers(Workspace workspace) {
    workloads.close();
    namespaces.close();
    return new RealControllers(server, kubelet, workspace);
  }

  /** From now on the API server reaches only pods on the host's network, as behind some CNIs. */
  public void cutOffPodNetwork() {
    front.webhook.cutOffPodNetwork();
  }

  /** The kubeconfig of a principal that has only the role shipped for the agent. */
  public String shippedRoleKubeconfig() {
    kubectl("apply", "-f", "deploy/rights/target/agent.yaml");
    apply(
        """
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: operator}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: coral-operator-agent}
      subjects: [{kind: User, name: operator}]
      """);
    return kubeconfig("token: " + issueToken(new Principal("operator", false)));
  }

  /** Asks for the pod's eviction, which a disruption budget may refuse. */
  public void evict(Pod pod) {
    var eviction = Json.object().put("apiVersion", "policy/v1").put("kind", "Eviction");
    eviction.putObject("metadata").put("name", pod.getMetadata().getName());
    try {
      server.send(
          "POST",
          "/api/v1/namespaces/%s/pods/%s/eviction"
              .formatted(pod.getMetadata().getNamespace(), pod.getMetadata().getName()),
          "application/json",
          eviction);
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 429) {
        throw refusal;
      }
    }
  }

  public void restartApiServer() {
    server.restart();
  }

  public Workloads workloads() {
    return workloads;
  }

  /** The one node. While it is not Ready, or gone, its deleted pods stay Terminating. */
  public KubeObject node() {
    return object("v1", "Node", "", Kubelet.NODE);
  }

  public KubeObject agentDeployment() {
    return object("apps/v1", "Deployment", Agent.NAME, Agent.NAME);
  }

  /** The agent's pods, without those that are terminating. */
  public List<Pod> agentPods() {
    var pods = client().pods().inNamespace(Agent.NAME);
    return pods.withLabel("app.kubernetes.io/name", Agent.NAME).list().getItems().stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .toList();
  }

  /** Every pod that the agent has had, oldest first, each as it was created. */
  public List<Pod> agentPodHistory() {
    return kubelet.created().stream().filter(Agent::isAgent).toList();
  }

  /** The literal environment of a pod's first container. */
  public static Map<String, String> environment(Pod pod) {
    return pod.getSpec().getContainers().getFirst().getEnv().stream()
        .filter(variable -> variable.getValue() != null)
        .collect(Collectors.toMap(EnvVar::getName, EnvVar::getValue));
  }

  /** What the agent got for its token, once it has enrolled. */
  public Optional<String> agentCredential() {
    var secret = client().secrets().inNamespace(Agent.NAME).withName(Agent.CREDENTIAL).get();
    return Optional.ofNullable(secret)
        .map(it -> it.getData().get("credential"))
        .map(value -> new String(Base64.getDecoder().decode(value), UTF_8));
  }

  /** Ends the lease. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      front.close();
      workloads.close();
      namespaces.close();
      giveBack.accept(server);
    }
  }
}
