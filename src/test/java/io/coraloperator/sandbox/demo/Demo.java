package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.fabric8.kubernetes.api.model.Condition;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What {@code make demo} runs. It exits with 0 only if every sample becomes Ready. */
public final class Demo {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private final Management management;
  private final Map<String, String> lastShown = new HashMap<>();
  private final Instant start = Instant.now();

  private Demo(Management management) {
    this.management = management;
  }

  public static void main(String[] arguments) throws Exception {
    boolean ready;
    try (var sandbox = new Sandbox()) {
      ready = run(sandbox);
    } catch (RuntimeException e) {
      // Returning would leave the JVM waiting for the clients' threads.
      System.getLogger("demo").log(System.Logger.Level.ERROR, "The demo failed", e);
      ready = false;
    }
    System.exit(ready ? 0 : 1);
  }

  private static boolean run(Sandbox sandbox) throws IOException, InterruptedException {
    var manifests = new Stage(sandbox).manifests().toString();
    var management = sandbox.management();
    System.out.println("\n$ kubectl apply --server-side -f samples/");
    System.out.println(management.kubectl("apply", "--server-side", "-f", manifests));
    boolean ready = new Demo(management).follow();
    System.out.println("\n$ kubectl get coral --all-namespaces");
    System.out.println(management.kubectl("get", "coral", "--all-namespaces"));
    System.out.println(
        ready
            ? "All are Ready. Run `make sandbox` to try it yourself."
            : "Not all are Ready. " + Child.tail(sandbox.operator().logFile(), 30));
    return ready;
  }

  /** Prints each change of a Ready condition, until all hold or time is up. */
  private boolean follow() throws InterruptedException {
    while (elapsed().compareTo(LIMIT) < 0) {
      var listed = Json.parse(management.kubectl("get", "coral", "--all-namespaces", "-o=json"));
      var resources = listed.path("items").valueStream().toList();
      resources.forEach(this::show);
      if (!resources.isEmpty() && resources.stream().allMatch(Demo::isReady)) {
        return true;
      }
      Thread.sleep(Duration.ofMillis(500));
    }
    return false;
  }

  private void show(JsonNode resource) {
    var name = resource.at("/metadata/name").asText();
    var state = ready(resource).map(it -> it.getReason() + ": " + it.getMessage());
    if (state.isPresent()
        && !state.get().equals(lastShown.put(resource.at("/metadata/uid").asText(), state.get()))) {
      System.out.printf("%5.1f s  %-12s %s%n", elapsed().toMillis() / 1000.0, name, state.get());
    }
  }

  private static boolean isReady(JsonNode resource) {
    return ready(resource).filter(it -> it.getStatus().equals("True")).isPresent();
  }

  private static Optional<Condition> ready(JsonNode resource) {
    return KubeObject.conditions(resource).stream()
        .filter(it -> it.getType().equals("Ready"))
        .findFirst();
  }

  private Duration elapsed() {
    return Duration.between(start, Instant.now());
  }
}
