package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Reads the chart's documented values back from the agent's objects, live or rendered. */
public record ObjectValues(Function<ObjectId, Optional<ObjectNode>> objects) {
  private static final ObjectId ACCOUNT =
      ObjectId.of(ServiceAccount.class, AgentObjects.NAME, AgentObjects.NAME);
  private static final String POD = "/spec/template/spec";
  private static final String CONTAINER = POD + "/containers/0";
  private static final String DEFAULT_IMAGE = "ghcr.io/getzoorik/coral/agent";
  private static final Pattern IMAGE =
      Pattern.compile("(?<repository>.*?)(:(?<tag>[^:/@]+))?(@.*)?");

  /** The annotations of installers, which are no values. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "(.*[.])?(argoproj[.]io|kubernetes[.]io|helm[.]sh|fluxcd[.]io|zoorik[.]com)/.*");

  /** Without those that are empty or at their documented default. */
  public ObjectNode read() {
    JsonNode config = object(AgentObjects.CONFIG).path("data");
    JsonNode agent = object(AgentObjects.DEPLOYMENT);
    JsonNode webhook = object(AgentObjects.WEBHOOK);
    var values = new JsonBuilder();
    Stream.of("controlPlaneUrl", "clusterName", "clusterResourceId")
        .forEach(key -> values.set(key, StringUtils.trimToNull(config.path(key).asText())));
    int interval = config.path("scrapeIntervalSeconds").asInt(Configuration.DEFAULT_INTERVAL);
    boolean fixedUser = !agent.at(POD).findValues("runAsUser").isEmpty();
    return values
        .set("scrapeIntervalSeconds", interval == Configuration.DEFAULT_INTERVAL ? null : interval)
        .set("agentEnv", unlessEmpty(object(AgentObjects.ENV).path("data")))
        .set(
            "image.repository",
            image("repository").filter(name -> !name.equals(DEFAULT_IMAGE)).orElse(null))
        .set("serviceAccount.annotations", unlessEmpty(accountAnnotations()))
        .set("agent.resources", unlessEmpty(agent.at(CONTAINER + "/resources")))
        .set("webhook.resources", unlessEmpty(webhook.at(CONTAINER + "/resources")))
        .set("webhook.hostNetwork", webhook.at(POD + "/hostNetwork").asBoolean() ? true : null)
        .set("openshift", (agent.isMissingNode() || fixedUser) ? null : true)
        .node();
  }

  /** The agent's version, unless its image has a digest or another kind of tag. */
  public Optional<String> version() {
    return image("tag")
        .map(tag -> Strings.CS.removeStart(tag, "v"))
        .filter(tag -> tag.matches("[0-9]{1,9}([.][0-9]{1,9}){2}([-+].*)?"));
  }

  private Optional<String> image(String part) {
    return Optional.ofNullable(object(AgentObjects.DEPLOYMENT).at(CONTAINER + "/image").textValue())
        .map(IMAGE::matcher)
        .filter(Matcher::matches)
        .map(image -> image.group(part));
  }

  private JsonNode accountAnnotations() {
    ObjectNode annotations = Yaml.JSON.createObjectNode();
    object(ACCOUNT)
        .at("/metadata/annotations")
        .propertyStream()
        .filter(entry -> !BOOKKEEPING.matcher(entry.getKey()).matches())
        .forEach(entry -> annotations.set(entry.getKey(), entry.getValue()));
    return annotations;
  }

  private JsonNode object(ObjectId id) {
    return objects.apply(id).map(JsonNode.class::cast).orElseGet(MissingNode::getInstance);
  }

  private static @Nullable JsonNode unlessEmpty(JsonNode node) {
    return node.isEmpty() ? null : node;
  }
}
