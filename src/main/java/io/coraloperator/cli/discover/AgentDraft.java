package io.coraloperator.cli.discover;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentChart;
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
    ObjectNode values = release.values().tree().deepCopy();
    spec.set("agent.controlPlaneUrl", values.path("controlPlaneUrl").asText())
        .set("agent.chart.repository", repository.orElse(null))
        .set("agent.chart.version", release.chartVersion());
    survey
        .cloud()
        .agentIdentities()
        .ifPresent(
            provider -> {
              if (values.path("clusterResourceId").asText().isEmpty()) {
                drafts.gap(
                    "the agent's release has no clusterResourceId, so its plan will have an upgrade.");
              }
              if (values.at("/serviceAccount/annotations") instanceof ObjectNode annotations
                  && annotations.remove(provider.annotation()) != null
                  && annotations.isEmpty()) {
                values.withObjectProperty("serviceAccount").remove("annotations");
                values
                    .properties()
                    .removeIf(
                        value ->
                            value.getKey().equals("serviceAccount") && value.getValue().isEmpty());
              }
              var _ =
                  drafts.read("the agent's identity", () -> declareIdentity(spec, release, live));
            });
    // The operator sets these, and leaves the token's as they are.
    return drafts.declareValues(
        spec,
        "agent.",
        "agent",
        values.remove(List.of("controlPlaneUrl", "clusterResourceId", "connectToken")));
  }

  private JsonBuilder declareIdentity(JsonBuilder spec, Revision release, LiveObjects live) {
    FoundCluster.AgentOptions found = survey.open().agentOptions(live);
    found.role().ifPresent(drafts.roles::add);
    spec.set("eks", found.eks().orElse(null));
    List<Result> results = rehearse(spec, release, live, Optional.empty());
    if (!Verdict.plan(results).isEmpty()
        && Verdict.of(rehearse(spec, release, live, Optional.of(false))).reason()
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
      JsonBuilder spec, Revision release, LiveObjects live, Optional<Boolean> lowerMinimums) {
    var situation =
        new AgentIdentity.Situation(
            survey.connect(spec),
            lowerMinimums,
            live,
            () -> !release.createdByOperator(),
            () -> new AgentIdentity.Outputs(null, null, null, null));
    return StepRunner.rehearse(
        AgentIdentity.of(situation).orElseThrow().grant(), survey.context().redactor());
  }
}
