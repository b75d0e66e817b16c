package io.coraloperator.sandbox.demo;

import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.kube.Target;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** What {@code make sandbox} runs: the demo's sandbox, with the samples left to apply. */
public final class Playground {
  private Playground() {}

  public static void main(String[] arguments) throws Exception {
    try (var sandbox = new Sandbox()) {
      var stage = new Stage(sandbox);
      var inbox = new Inbox(sandbox.workspace().folder("yours"), stage, System.out::println);
      System.out.printf(
          """

          The sandbox is running. In another terminal, in this folder:

            hack/with-tools bash      # puts kubectl and helm on PATH
            export KUBECONFIG=%s
            kubectl apply --server-side -f %s
            kubectl get coralclusters --all-namespaces --watch

          Those are copies of samples/ that point at the sandbox. Edit them and apply again.
          To add a cluster of your own, save its manifest in %s
          The operator's log is %s
          To look inside a target cluster:

          """,
          sandbox.management().server().kubeconfigFile(),
          stage.manifests(),
          inbox.folder,
          sandbox.operator().logFile());
      stage.targets().forEach((name, target) -> System.out.println(lookInside(name, target)));
      var _ =
          Executors.newSingleThreadScheduledExecutor()
              .scheduleWithFixedDelay(inbox::look, 1, 1, TimeUnit.SECONDS);
      offerTokens(sandbox);
    } catch (RuntimeException e) {
      System.getLogger("sandbox").log(System.Logger.Level.ERROR, "The sandbox failed", e);
      System.exit(1);
    }
  }

  static String lookInside(String name, Target target) {
    return "  kubectl get pods -A --kubeconfig %s  # %s".formatted(target.kubeconfigFile(), name);
  }

  private static void offerTokens(Sandbox sandbox) throws InterruptedException {
    System.out.println("\nPress Enter for a new connect token, or Ctrl-C to stop.");
    while (IO.readln() != null) {
      System.out.println(sandbox.controlPlane().issueToken());
    }
    new CountDownLatch(1).await();
  }
}
