package io.coraloperator.sandbox;

import io.coraloperator.sandbox.aws.AwsCloud;
import io.coraloperator.sandbox.azure.AzureCloud;
import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.inprocess.InProcessOperator;
import io.coraloperator.sandbox.kube.ApiServer;
import io.coraloperator.sandbox.kube.Etcd;
import io.coraloperator.sandbox.kube.LightClusters;
import io.coraloperator.sandbox.kube.TargetPool;
import io.coraloperator.sandbox.oci.OciCloud;
import io.coraloperator.sandbox.process.Workspace;
import io.coraloperator.sandbox.registry.Registry;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A management cluster, target clusters, clouds and the operator. Each starts on first use. */
public final class Sandbox implements AutoCloseable {
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
  private final Pki pki = Pki.create("sandbox-ca");
  private final Traffic traffic = new Traffic();
  private final Workspace workspace = new Workspace(pki.caPem());

  private final Part<Etcd> etcd = new Part<>(() -> new Etcd(workspace));
  private final Project project;
  private final Part<Management> management;
  private final Part<ControlPlane> controlPlane = new Part<>(() -> new ControlPlane(traffic, pki));
  private final Part<Registry> registry = new Part<>(() -> new Registry(traffic, pki, workspace));
  private final Part<AwsCloud> aws = new Part<>(() -> new AwsCloud(traffic, pki, workspace));
  private final Part<AzureCloud> azure = new Part<>(() -> new AzureCloud(traffic, pki));
  private final Part<OciCloud> oci = new Part<>(() -> new OciCloud(traffic, pki));
  private final Part<TargetPool> targets =
      new Part<>(
          () -> {
            // Parts close in reverse order, and a target's last wipe needs etcd.
            var _ = etcd.get();
            return new TargetPool(this::apiServer, traffic, controlPlane());
          });
  private final Part<LightClusters> lightClusters =
      new Part<>(() -> new LightClusters(management().server(), traffic, controlPlane()));
  private final Part<OperatorProcess> operator =
      new Part<>(() -> newOperator("operator", Map.of()));

  public Sandbox() {
    this(Project.CURRENT);
  }

  /** With that version's chart and operator. */
  public Sandbox(Project project) {
    this.project = project;
    management = new Part<>(() -> new Management(apiServer("management"), project));
  }

  /** The version that it starts with. */
  public Project project() {
    return project;
  }

  private final Part<InProcessOperator> embedded =
      new Part<>(() -> new InProcessOperator(this, management().operatorKubeconfig()));
  private final List<ApiServer> servers = new CopyOnWriteArrayList<>();
  private volatile boolean inProcess;
  private AgentChart smallAgentChart;

  /** The authority behind every simulator; the operator gets it as CORAL_CA_FILE. */
  public Pki pki() {
    return pki;
  }

  public Traffic traffic() {
    return traffic;
  }

  public Workspace workspace() {
    return workspace;
  }

  public Management management() {
    return management.get();
  }

  public TargetPool targets() {
    return targets.get();
  }

  /** Much cheaper than {@link #targets}, for a test that never looks inside the cluster. */
  public LightClusters lightClusters() {
    return lightClusters.get();
  }

  public ControlPlane controlPlane() {
    return controlPlane.get();
  }

  public Registry registry() {
    return registry.get();
  }

  synchronized AgentChart smallAgentChart() {
    if (smallAgentChart == null) {
      smallAgentChart = AgentChart.small(this);
    }
    return smallAgentChart;
  }

  public AwsCloud aws() {
    return aws.get();
  }

  public AzureCloud azure() {
    return azure.get();
  }

  public OciCloud oci() {
    return oci.get();
  }

  /** The operator that tests share. It runs once {@link OperatorProcess#start} is called. */
  public OperatorProcess operator() {
    return operator.get();
  }

  /** Another operator, not yet started, with more in its environment. The caller closes it. */
  public OperatorProcess newOperator(String name, Map<String, String> environment) {
    return new OperatorProcess(name, workspace, management(), environment);
  }

  /**
   * From now on tests drive an operator in this process, and the stand-in controllers run only
   * while a test waits.
   */
  public void runOperatorInProcess() {
    inProcess = true;
  }

  public OperatorUnderTest operatorUnderTest() {
    return inProcess ? embedded.get() : operator();
  }

  /** Lets the stand-in controllers act on what has changed, and tells whether anything had. */
  public boolean runControllers() {
    etcd.get().catchUp();
    return servers.stream().filter(ApiServer::runControllers).count() > 0;
  }

  void endTest() {
    if (inProcess) {
      embedded.get().kill();
      embedded.get().forgetLog();
      SandboxClock.reset();
    }
  }

  private ApiServer apiServer(String name) {
    var server = new ApiServer(name, etcd.get(), pki, workspace);
    if (inProcess) {
      server.runControllersOnDemand();
      servers.add(server);
    }
    return server;
  }

  @Override
  public void close() throws Exception {
    for (var part = started.pollLast(); part != null; part = started.pollLast()) {
      part.close();
    }
  }

  private final class Part<T extends AutoCloseable> {
    private final Supplier<T> starter;
    private T value;

    Part(Supplier<T> starter) {
      this.starter = starter;
    }

    synchronized T get() {
      if (value == null) {
        value = starter.get();
        started.add(value);
      }
      return value;
    }
  }
}
