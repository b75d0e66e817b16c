package io.coraloperator.sandbox.demo;

import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.process.Child;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What {@code make demo} runs. It exits with 0 only if every sample becomes Ready. */
public final class Demo {
  private Demo() {}

  public static void main(String[] arguments) throws Exception {
    boolean ready;
    try (var sandbox = new Sandbox()) {
      ready = run(sandbox);
    } catch (RuntimeException e) {
      // Returning would leave the JVM waiting for the clients' threads.
      System.err.println("The demo failed. " + ExceptionUtils.getStackTrace(e));
      ready = false;
    }
    System.exit(ready ? 0 : 1);
  }

  private static boolean run(Sandbox sandbox) throws IOException, InterruptedException {
    var manifests = new Stage(sandbox).manifests().toString();
    var management = sandbox.management();
    System.out.println("\n$ kubectl apply --server-side -f samples/");
    System.out.println(management.kubectl("apply", "--server-side", "-f", manifests));
    var follower = new Follower(management);
    boolean ready = follower.untilAllAreReady() && new RolloutDemo(sandbox, follower).run();
    System.out.println("\n$ kubectl get coral --all-namespaces");
    System.out.println(management.kubectl("get", "coral", "--all-namespaces"));
    System.out.println(
        ready
            ? "All are Ready. Run `make sandbox` to try it yourself."
            : "Not all are Ready. " + Child.tail(sandbox.operator().logFile(), 30));
    return ready;
  }
}
