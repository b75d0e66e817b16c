package io.coraloperator.cli.discover;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.agent.ObjectValues;
import io.coraloperator.api.cluster.AgentChart;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.StepRunner;
import io.coraloperator.plan.Verdict;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Optional;

/**
 * Declares Coral's agent as it runs, and has the operator's own steps say whether its identity
 * would stay as it is.
 */
record AgentDraft(Drafts drafts, ClusterSurvey survey, DiscoverOptions options) {
  static final ObjectId DEPLOYMENT =
      ObjectId.of(Deployment.class, VendorNames.AGENT, VendorNames.AGENT);

  /** Adds to the CoralCluster's spec, and gives the Secret of the agent's values. */
  Optional<ObjectNode> declare(JsonBuilder spec, Revision release, LiveObjects live) {
    Optional<String> repository = options.repositoryOf(release.chartName());
    if (!release.mayBeFrom(repository.orElse(AgentChart.REPOSITORY))) {
      drafts.gap(AddonDrafts.unknownRepository(release));
      return Optional.empty();
    }
    AddonDrafts.noteUnlessDeployed(drafts, release);
    return declare(
        spec,
        release.values().tree().deepCopy(),
        release.chartVersion(),
        !release.createdByOperator(),
        live);
  }

  /** The same for an agent with no Helm release. Its chart is taken to have its image's version. */
  Optional<ObjectNode> declareUnreleased(JsonBuilder spec, LiveObjects live) {
    var objects = new ObjectValues(live::get);
    Optional<String> version = objects.version();
    if (version.isEmpty()) {
      drafts.gap(
          "its agent is left out, since it has no Helm release and its image's tag is no version.");
      return Optional.empty();
    }
    return declare(spec.set("agent.adopt", true), objects.read(), version.get(), true, live);
  }

  private Optional<ObjectNode> declare(
      JsonBuilder spec, ObjectNode values, String version, boolean adopted, LiveObjects live) {
    spec.set("agent.controlPlaneUrl", values.path("controlPlaneUrl").asText())
        .set("agent.chart.repository", options.repositoryOf(VendorNames.AGENT_CHART).orElse(null))
        .set("agent.chart.version", version);
    dropAnnotation(values, AgentSpec.CONFIGURATION);
    survey
        .cloud()
        .agentIdentities()
        .ifPresent(
            provider -> {
              if (values.path("clusterResourceId").asText().isEmpty()) {
                drafts.gap(
                    "the agent's release has no clusterResourceId, so its plan will have an upgrade.");
              }
              dropAnnotation(values, provider.annotation());
              var _ =
                  drafts.read("the agent's identity", () -> declareIdentity(spec, adopted, live));
            });
    // The operator sets these, and leaves the token's as they are.
    return drafts.declareValues(
        spec,
        "agent.",
        "agent",
        values.remove(List.of("controlPlaneUrl", "clusterResourceId", "connectToken")));
  }

  private static void dropAnnotation(ObjectNode values, String name) {
    if (values.at("/serviceAccount/annotations") instanceof ObjectNode annotations
        && annotations.remove(name) != null
        && annotations.isEmpty()) {
      values.withObjectProperty("serviceAccount").remove("annotations");
      values
          .properties()
          .removeIf(value -> value.getKey().equals("serviceAccount") && value.getValue().isEmpty());
    }
  }

  private JsonBuilder declareIdentity(JsonBuilder spec, boolean adopted, LiveObjects live) {
    FoundCluster.AgentOptions found = survey.open().agentOptions(live);
    found.role().ifPresent(drafts.roles::add);
    spec.set("eks", found.eks().orElse(null));
    List<Result> results = rehearse(spec, adopted, live, Optional.empty());
    if (!Verdict.plan(results).isEmpty()
        && Verdict.of(rehearse(spec, adopted, live, Optional.of(false))).reason()
            == Reason.RECONCILED) {
      return spec.set("agent.lowerMinimums", false);
    }
    Verdict verdict = Verdict.of(results);
    if (verdict.reason() == Reason.CHANGES_PENDING) {
      drafts.gap(
          "the agent's identity is not as Coral needs it, so its plan will have: %s."
              .formatted(
                  Verdict.plan(results).stream()
                      .map(change -> change.action() + " " + change.object())
                      .collect(joining(", "))));
    } else if (verdict.reason() != Reason.RECONCILED) {
      throw new Problem(
          verdict.reason() == Reason.PROGRESSING ? Reason.BLOCKED : verdict.reason(),
          verdict.message());
    }
    return spec;
  }

  private List<Result> rehearse(
      JsonBuilder spec, boolean adopted, LiveObjects live, Optional<Boolean> lowerMinimums) {
    var situation =
        new AgentIdentity.Situation(
            survey.connect(spec),
            lowerMinimums,
            live,
            () -> adopted,
            () -> new AgentIdentity.Outputs(null, null, null, null));
    return StepRunner.rehearse(
        AgentIdentity.of(situation).orElseThrow().grant(), survey.context().redactor());
  }
}
