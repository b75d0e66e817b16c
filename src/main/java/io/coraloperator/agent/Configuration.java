package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The values that the chart puts in ConfigMaps, which a running pod may never read again. The chart
 * does promise a restart when the service account's annotations change, so one of those takes a
 * fingerprint of each change. The restart is then part of the upgrade, and is rolled back with it.
 */
final class Configuration {
  static final int DEFAULT_INTERVAL = 30;
  static final List<String> MARK =
      List.of("serviceAccount", "annotations", AgentSpec.CONFIGURATION);

  private Configuration() {}

  /**
   * {@code running} is empty before the first install. The salt keeps a secret in agentEnv from
   * being guessed.
   */
  static Values marked(Values wanted, JsonNode running, Supplier<String> salt) {
    List<String> next = of(wanted.tree());
    String mark =
        (running.isEmpty() || of(running).equals(next))
            ? Fields.at(running, MARK).asText()
            : Text.fingerprint(salt.get() + next, 12);
    if (mark.isEmpty()) {
      return wanted;
    }
    ObjectNode annotation = Yaml.JSON.createObjectNode();
    annotation.withObject("/serviceAccount/annotations").put(AgentSpec.CONFIGURATION, mark);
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
