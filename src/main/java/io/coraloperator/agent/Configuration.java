package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.stream.Stream;

/**
 * The values that the chart puts in ConfigMaps, which a running pod may never read again. The chart
 * does promise a restart when the service account's annotations change, so one of those counts the
 * changes. The restart is then part of the upgrade, and is rolled back with it.
 */
final class Configuration {
  static final int DEFAULT_INTERVAL = 30;
  static final List<String> COUNT =
      List.of("serviceAccount", "annotations", AgentSpec.CONFIGURATION);

  private Configuration() {}

  /** {@code running} is empty before the first install. */
  static Values counted(Values wanted, JsonNode running) {
    int count =
        Fields.at(running, COUNT).asInt()
            + (running.isEmpty() || of(running).equals(of(wanted.tree())) ? 0 : 1);
    if (count == 0) {
      return wanted;
    }
    ObjectNode annotation = Yaml.JSON.createObjectNode();
    annotation
        .withObject("/serviceAccount/annotations")
        .put(AgentSpec.CONFIGURATION, Integer.toString(count));
    return wanted.overlay(Values.of(annotation));
  }

  private static List<String> of(JsonNode values) {
    return Stream.of(
            Stream.of("controlPlaneUrl", "clusterResourceId", "clusterName")
                .map(key -> text(values.path(key))),
            Stream.of(
                Integer.toString(values.path("scrapeIntervalSeconds").asInt(DEFAULT_INTERVAL))),
            values
                .path("agentEnv")
                .propertyStream()
                .map(entry -> entry.getKey() + "=" + text(entry.getValue()))
                .sorted())
        .flatMap(part -> part)
        .toList();
  }

  /** Helm keeps every number as a float. */
  private static String text(JsonNode value) {
    return value.isNumber()
        ? Double.toString(value.asDouble())
        : value.isContainerNode() ? value.toString() : value.asText("");
  }
}
