package io.coraloperator.cli.plan;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.api.plan.PlanSpec;
import io.coraloperator.api.plan.PlanStatus;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.ThreadUtils;

/** Creates one CoralPlan, waits for its answers, and deletes it. */
record Question(
    ManagementCluster management, String namespace, Terminal terminal, Duration patience) {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(25);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);
  private static final ObjectReader STATUS =
      Yaml.JSON
          .readerFor(PlanStatus.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  List<ResourcePlan> ask(PlanSpec spec) {
    String plans =
        "/apis/%s/%s/namespaces/%s/coralplans".formatted(Api.GROUP, Api.VERSION, namespace);
    // The shipped role cannot list, so a name that nobody can guess keeps plans apart.
    String name = "plan-" + UUID.randomUUID();
    ObjectNode plan =
        Yaml.JSON
            .createObjectNode()
            .put("apiVersion", Api.GROUP + "/" + Api.VERSION)
            .put("kind", "CoralPlan");
    plan.putObject("metadata").put("name", name);
    terminal.progress("Asking the operator");
    if (management.send("POST", plans, plan.set("spec", Yaml.JSON.valueToTree(spec)).toString())
        == null) {
      throw new CommandFailure(
          "This cluster has no CoralPlans. Use the context of the cluster in which the operator runs, and apply this version's CRDs there.");
    }
    var interrupted = new Thread(() -> delete(plans + "/" + name));
    Runtime.getRuntime().addShutdownHook(interrupted);
    try {
      return await(plans + "/" + name);
    } finally {
      delete(plans + "/" + name);
      Runtime.getRuntime().removeShutdownHook(interrupted);
    }
  }

  private List<ResourcePlan> await(String path) {
    Instant start = Instant.now();
    Instant moved = start;
    int answered = 0;
    while (true) {
      ThreadUtils.sleepQuietly(
          ObjectUtils.min(
              FIRST_PAUSE.plus(Duration.between(start, Instant.now()).dividedBy(20)),
              LONGEST_PAUSE));
      Optional<PlanStatus> status = read(path);
      List<PlanStatus.Answer> answers = status.map(PlanStatus::answers).orElse(List.of());
      Optional<StatusCondition> end =
          status
              .flatMap(found -> found.condition("Ready"))
              .filter(ready -> !ready.reason().equals(Reason.PROGRESSING.toString()));
      if (end.isPresent()) {
        if (!end.get().holds()) {
          throw new CommandFailure(end.get().message());
        }
        return answers.stream().flatMap(answer -> answer.unpackPlans().stream()).toList();
      }
      int now = answers.stream().mapToInt(PlanStatus.Answer::count).sum();
      moved = now > answered ? Instant.now() : moved;
      answered = now;
      status.ifPresent(
          found ->
              terminal.progress(
                  "Planned %d of %d resources in %s".formatted(now, found.resources(), namespace)));
      if (Instant.now().isAfter(moved.plus(patience))) {
        throw new CommandFailure(
            status
                .map(
                    found ->
                        "Only %d of %d resources were planned. Check that every shard of the operator runs, or raise --timeout."
                            .formatted(now, found.resources()))
                .orElse(
                    "The operator has not answered in %d s. Check that it runs, and that it watches this namespace."
                        .formatted(patience.toSeconds())));
      }
    }
  }

  private Optional<PlanStatus> read(String path) {
    String plan = management.send("GET", path, null);
    if (plan == null) {
      throw new CommandFailure(
          "The CoralPlan was deleted before it was answered. A plan lasts 15 minutes; --changed-only makes it shorter.");
    }
    JsonNode status = Uncheck.get(() -> Yaml.JSON.readTree(plan)).path("status");
    return Optional.of(status)
        .filter(JsonNode::isObject)
        .map(found -> Uncheck.get(() -> STATUS.readValue(found)));
  }

  private void delete(String path) {
    try {
      var _ = management.send("DELETE", path, null);
    } catch (CommandFailure leftToTheOperator) {
      // It deletes every plan in the end.
    }
  }
}
