package io.coraloperator.cli;

import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.inprocess.InProcessOperator;
import io.coraloperator.sandbox.process.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A CI job that plans manifests, with no right but the shipped role in one namespace. */
public final class Pipeline {
  private static final Duration STEP = Duration.ofMillis(10);

  private final Sandbox sandbox;
  private final String namespace;
  private final Path kubeconfig;

  public Pipeline(Sandbox sandbox, String namespace) {
    this.sandbox = sandbox;
    this.namespace = namespace;
    var management = sandbox.management();
    management.apply(
        namespace,
        Child.read(Path.of("deploy/ci/rights.yaml"))
            .replace("namespace: fleet", "namespace: " + namespace));
    var token =
        management
            .client()
            .serviceAccounts()
            .inNamespace(namespace)
            .withName("ci")
            .tokenRequest()
            .getStatus()
            .getToken();
    kubeconfig =
        sandbox
            .workspace()
            .write(namespace + "-ci/kubeconfig", management.server().kubeconfig(token));
  }

  public Path kubeconfig() {
    return kubeconfig;
  }

  /** One file of these documents. */
  public String file(Collection<String> manifests) {
    return sandbox
        .workspace()
        .write(namespace + "-ci/" + UUID.randomUUID() + ".yaml", String.join("\n---\n", manifests))
        .toString();
  }

  public Run plan(Collection<String> manifests, String... flags) {
    return run(
        String.join("\n---\n", manifests),
        Stream.concat(Stream.of("--namespace=" + namespace), Stream.of(flags))
            .toArray(String[]::new));
  }

  /** An operator in this process works only while the test waits. */
  public Run run(String input, String... flags) {
    var arguments =
        Stream.concat(
                Stream.of(
                    "plan",
                    "-f",
                    "-",
                    "--timeout=" + Integer.getInteger("patience", 60),
                    "--kubeconfig=" + kubeconfig),
                Stream.of(flags))
            .toArray(String[]::new);
    var run =
        CompletableFuture.supplyAsync(() -> Run.of(input, arguments), Thread::startVirtualThread);
    while (!run.isDone()) {
      if (sandbox.operatorUnderTest() instanceof InProcessOperator operator) {
        operator.runFor(STEP);
      }
      LockSupport.parkNanos(STEP.toNanos());
    }
    return run.join();
  }
}
