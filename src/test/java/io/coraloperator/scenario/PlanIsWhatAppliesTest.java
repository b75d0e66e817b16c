package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.plan.Change;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.fabric8.kubernetes.api.model.Event;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * Random commits, each planned and then merged. Events and the cluster itself say what was done.
 */
class PlanIsWhatAppliesTest extends PullRequestTest {
  private static final long SEED = Long.getLong("seed", 15);
  private static final int COMMITS = Integer.getInteger("commits", 5);
  private static final Map<String, String> DONE =
      Arrays.stream(Change.Action.values())
          .collect(
              Collectors.toMap(action -> action.name().replace("_", ""), action -> action.done));

  private final Random random = new Random(SEED);

  @Test
  void overRandomCommits() {
    var aws = sandbox.aws().newAccount();
    var host = sandbox.lightClusters().add();
    var cluster = eksCluster(aws, host);
    var charts = mapsChart();
    tokenSecret("token");
    List<Runnable> edits =
        List.of(
            () ->
                commit(
                    "CoralCluster",
                    "prod",
                    cluster,
                    "agent: " + agentSpec("token"),
                    "agent: {values: {scrapeIntervalSeconds: %d}}"
                        .formatted(10 + random.nextInt(3))),
            () ->
                commitConfigMap(
                    "values",
                    "maps: {%s}"
                        .formatted(
                            Stream.of("a", "b", "c")
                                .filter(name -> name.equals("a") || random.nextBoolean())
                                .map(name -> "%s: text%d".formatted(name, random.nextInt(3)))
                                .collect(Collectors.joining(", ")))),
            () ->
                commitOrDrop(
                    "CoralAddon",
                    "maps",
                    chartAddon("prod", charts, "maps"),
                    "valuesFrom: [{kind: ConfigMap, name: values}]"),
            () ->
                commitOrDrop(
                    "CoralAddon",
                    "proxy",
                    "clusterRef: {name: prod}, managed: {name: coredns, configuration: {replicaCount: %d}}"
                        .formatted(2 + random.nextInt(3))),
            () ->
                commitOrDrop(
                    "CoralNodePool",
                    "blue",
                    "clusterRef: {name: prod}, name: blue, size: %d, labels: {team: t%d}, deletionPolicy: Delete, machineType: m7i.large, eks: {nodeRoleArn: '%s', subnets: [subnet-a]}"
                        .formatted(
                            1 + random.nextInt(3), random.nextInt(2), aws.iamArn("role/nodes"))));
    commit("CoralCluster", "prod", cluster);
    merge();

    for (int round = 0; round < COMMITS; round++) {
      var base = Map.copyOf(repository);
      boolean first = round == 0;
      edits.stream().filter(_ -> first || random.nextBoolean()).toList().forEach(Runnable::run);
      var story = "seed %d, commit %d: %s".formatted(SEED, round, repository);

      var mark = traffic.mark();
      var run = ci.plan(repository.values(), "--base=" + ci.file(base.values()), "-o=json");
      assertThat(run.json().path("errors")).as(story).isEmpty();
      assertThat(writesSince(mark)).isEmpty();
      var changes =
          run.json()
              .path("resources")
              .valueStream()
              .flatMap(resource -> resource.path("changes").valueStream())
              .toList();

      var events = events();
      var maps = maps(host);
      var removed =
          base.keySet().stream()
              .filter(name -> !repository.containsKey(name))
              .map(name -> apply(base.get(name)))
              .toList();
      removed.forEach(KubeObject::delete);
      merge();
      removed.forEach(this::awaitGone);

      assertThat(
              changes.stream()
                  .filter(change -> !change.has("partOf"))
                  .map(PlanIsWhatAppliesTest::asEvent)
                  .map(PlanIsWhatAppliesTest::uncut))
          .as(story)
          .containsExactlyInAnyOrderElementsOf(doneSince(events));
      assertThat(run.status()).as(story).isEqualTo(writesSince(mark).isEmpty() ? 0 : 2);
      assertThat(afterPlan(maps, changes, maps(host))).as(story).isEqualTo(maps(host));
    }
    assertThat(ci.plan(repository.values()).out()).startsWith("No changes in");
  }

  private void commitOrDrop(String kind, String name, String... layers) {
    if (repository.remove(name) == null || random.nextInt(3) > 0) {
      commit(kind, name, layers);
    }
  }

  private List<Event> events() {
    return management().client().v1().events().inNamespace(namespace).list().getItems();
  }

  private List<String> doneSince(List<Event> before) {
    return events().stream()
        .filter(
            event ->
                !before.contains(event)
                    && (DONE.containsValue(event.getReason())
                        || event.getReason().equals("DriftRepaired")))
        .map(event -> uncut(event.getMessage()))
        // A pool's tag can take a second write to reach its planned value.
        .filter(
            message ->
                !message.matches(
                    ".* \\(tags.coral-operator-declared: size=changing -> size=\\d+\\)"))
        .toList();
  }

  /** The part that no event is too short for. */
  private static String uncut(String message) {
    return StringUtils.left(message, 900);
  }

  private static String asEvent(JsonNode change) {
    var fields =
        change
            .path("fields")
            .valueStream()
            .map(field -> Json.MAPPER.convertValue(field, FieldChange.class).toString())
            .collect(Collectors.joining("; "));
    return DONE.get(change.path("action").asText().toUpperCase(Locale.ROOT))
        + " "
        + change.path("object").asText()
        + (fields.isEmpty() ? "" : " (" + fields + ")");
  }

  private static Map<String, String> maps(ClusterHost host) {
    return Json.parse(kubectl(host, "get", "--raw=/api/v1/namespaces/default/configmaps"))
        .path("items")
        .valueStream()
        .filter(map -> map.at("/metadata/labels").has("text"))
        .collect(
            Collectors.toMap(
                map -> "ConfigMap default/" + map.at("/metadata/name").asText(),
                map -> map.at("/metadata/labels/text").asText()));
  }

  /** A plan does not spell out a new object, so its text is taken from the outcome. */
  private static Map<String, String> afterPlan(
      Map<String, String> before, List<JsonNode> changes, Map<String, String> outcome) {
    var maps = new HashMap<>(before);
    for (var change : changes) {
      var object = change.path("object").asText();
      if (change.path("action").asText().equals("Uninstall")) {
        maps.clear();
      } else if (object.startsWith("ConfigMap default/")) {
        var was =
            switch (change.path("action").asText()) {
              case "Create" -> maps.put(object, outcome.get(object));
              case "Delete" -> maps.remove(object);
              default -> maps.put(object, change.at("/fields/0/to").asText());
            };
        assertThat(was == null)
            .as(change.toString())
            .isEqualTo(change.path("action").asText().equals("Create"));
      }
    }
    return maps;
  }
}
