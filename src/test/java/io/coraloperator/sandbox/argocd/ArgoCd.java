package io.coraloperator.sandbox.argocd;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Assumptions;

/**
 * Argo CD's real repository server, application controller and ApplicationSet controller, in the
 * management cluster.
 */
public final class ArgoCd implements AutoCloseable {
  public static final String NAMESPACE = "argocd";

  private final Workspace workspace;
  private final Management management;
  private final List<Child> programs = new ArrayList<>();

  public ArgoCd(Sandbox sandbox) {
    workspace = sandbox.workspace();
    management = sandbox.management();
    install();
    int redisPort = Child.freePort();
    int repositoryPort = Child.freePort();
    var redis = "--redis=127.0.0.1:" + redisPort;
    var repositories = "127.0.0.1:" + repositoryPort;
    // Argo CD prunes with foreground deletion, which the garbage collector has to finish.
    start(
        "garbage-collector",
        List.of(
            "kube-controller-manager",
            "--controllers=garbagecollector",
            "--kubeconfig=" + management.server().kubeconfigFile(),
            "--leader-elect=false",
            "--secure-port=0"));
    start(
            "redis",
            List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + redisPort, "--save", ""))
        .awaitStarted(() -> listens(redisPort));
    start(
            "argocd-repo-server",
            List.of(
                "argocd",
                redis,
                "--address=127.0.0.1",
                "--port=" + repositoryPort,
                "--metrics-port=" + Child.freePort()))
        .awaitStarted(() -> listens(repositoryPort));
    start(
        "argocd-application-controller",
        List.of(
            "argocd",
            redis,
            "--repo-server=" + repositories,
            "--namespace=" + NAMESPACE,
            "--metrics-port=" + Child.freePort()));
    start(
        "argocd-applicationset-controller",
        List.of(
            "argocd",
            "--argocd-repo-server=" + repositories,
            "--namespace=" + NAMESPACE,
            "--metrics-addr=0",
            "--probe-addr=0",
            "--webhook-addr=127.0.0.1:" + Child.freePort()));
  }

  /** Its metrics ports bind every address, so it runs only where there is none but loopback. */
  public static void assumeRunnable(Workspace workspace) throws SocketException {
    workspace.assumeInstalled("argocd");
    Assumptions.assumeTrue(
        NetworkInterface.networkInterfaces()
            .allMatch(each -> Failable.get(() -> each.isLoopback() || !each.isUp())),
        "Argo CD needs a network namespace of its own, which this machine does not allow");
  }

  public KubeObject application(String name) {
    return new KubeObject(
        management.server(), "argoproj.io/v1alpha1", "Application", NAMESPACE, name);
  }

  /** How often an Application that was in sync has been found out of it. */
  public long timesOutOfSync() {
    return Child.read(workspace.path("argocd-application-controller.log"))
        .lines()
        .filter(line -> line.contains("Updated sync status: Synced") && line.contains("OutOfSync"))
        .count();
  }

  /** The program comes without its CRDs, and needs no schema in them. */
  private void install() {
    management.createNamespace(NAMESPACE);
    for (var kind : List.of("Application", "ApplicationSet", "AppProject")) {
      management.apply(
          "",
          """
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata: {name: %2$ss.argoproj.io}
 spec:
   group: argoproj.io
   scope: Namespaced
   names: {kind: %1$s, plural: %2$ss}
   versions: [{name: v1alpha1, served: true, storage: true, subresources: {%3$s}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
 """
              .formatted(
                  kind,
                  kind.toLowerCase(Locale.ROOT),
                  kind.equals("ApplicationSet") ? "status: {}" : ""));
    }
    management.kubectl("wait", "--for=condition=Established", "--timeout=120s", "crd", "--all");
    management.apply(
        NAMESPACE,
        """
 {apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, labels: {app.kubernetes.io/part-of: argocd}}}
 ---
 {apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}, stringData: {server.secretkey: sandbox}}
 ---
 apiVersion: argoproj.io/v1alpha1
 kind: AppProject
 metadata: {name: default}
 spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}
 """);
    management.kubectl(
        "-n",
        NAMESPACE,
        "patch",
        "configmap",
        "argocd-cm",
        "--patch-file",
        "deploy/argocd/argocd-cm.yaml");
  }

  @CanIgnoreReturnValue
  private Child start(String name, List<String> command) {
    var home = workspace.folder("argocd").toString();
    var environment =
        new HashMap<>(
            Map.of(
                "ARGOCD_BINARY_NAME",
                name,
                "ARGOCD_FAKE_IN_CLUSTER",
                "true",
                "ARGOCD_GPG_ENABLED",
                "false",
                "KUBECONFIG",
                management.server().kubeconfigFile().toString(),
                "HOME",
                home,
                "TMPDIR",
                home,
                // A socket's path must be short.
                "ARGOCD_ASK_PASS_SOCK",
                "@argocd-ask-pass"));
    environment.putAll(Child.THRIFTY_GO);
    programs.add(new Child(command, environment, workspace.path(name + ".log")));
    return programs.getLast();
  }

  private static boolean listens(int port) throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    }
  }

  @Override
  public void close() {
    programs.reversed().forEach(Child::close);
  }
}
