package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterSpec;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Releases;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.Targets;
import io.coraloperator.plan.RunContext;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads one cluster, in its cloud and through its API server. What cannot be read is left out, and
 * the rest is still declared.
 */
record ClusterSurvey(
    Cloud cloud,
    Survey survey,
    ClusterId id,
    Drafts drafts,
    Targets targets,
    DiscoverOptions options,
    RunContext context) {
  private record Inside(LiveObjects live, List<Revision> releases, Optional<ObjectNode> agent) {}

  void run() {
    var spec =
        new JsonBuilder()
            .set("clusterResourceId", id.toString())
            .set("accountRef.name", options.accountName(survey));
    Optional<Inside> inside =
        drafts.read(
            "its agent and Helm releases",
            () -> {
              ClusterConnection connection = connect(spec);
              var live = new LiveObjects(connection.target());
              return new Inside(
                  live, Releases.all(connection.target().get()), live.get(AgentDraft.DEPLOYMENT));
            });
    drafts.addCluster(spec, inside.flatMap(found -> declareAgent(spec, found)));

    List<Revision> releases = inside.map(Inside::releases).orElse(List.of());
    drafts
        .read("its pools", () -> open().pools())
        .ifPresent(pools -> pools.forEach(new PoolDrafts(drafts, releases)::add));
    var addons = new AddonDrafts(drafts, open(), options);
    drafts
        .read("its managed add-ons", () -> open().addons())
        .ifPresent(managed -> managed.forEach(addons::add));
    releases.stream().filter(release -> !isAgent(release)).forEach(addons::add);
  }

  /** Anew for each read, since a cluster keeps a failure and a read may be tried again. */
  FoundCluster open() {
    var account = new CoralAccount();
    account.getMetadata().setName(options.accountName(survey));
    account.setSpec(
        Yaml.JSON.convertValue(
            new JsonBuilder().set("allowedRoles", drafts.roles).set("tags", Map.of()).node(),
            AccountSpec.class));
    return survey.open(id, account, context.redactor());
  }

  /** As the operator would, for a CoralCluster with this spec. */
  ClusterConnection connect(JsonBuilder spec) {
    var resource = new CoralCluster();
    resource.setSpec(Yaml.JSON.convertValue(spec.node(), ClusterSpec.class));
    return new ClusterConnection(
        resource,
        context,
        targets,
        options::proxy,
        _ -> Optional.empty(),
        Optional.of(cloud),
        _ -> open().cluster());
  }

  private Optional<ObjectNode> declareAgent(JsonBuilder spec, Inside inside) {
    Optional<Revision> release =
        inside.releases().stream().filter(ClusterSurvey::isAgent).findFirst();
    var draft = new AgentDraft(drafts, this, options);
    if (release.isPresent() || inside.agent().isEmpty()) {
      return release.flatMap(found -> draft.declare(spec, found, inside.live()));
    }
    if (ReleaseName.owning(inside.agent().get()).isPresent()) {
      drafts.gap(
          "its agent is left out, since its Helm release is not of the chart "
              + VendorNames.AGENT_CHART
              + ".");
      return Optional.empty();
    }
    return drafts
        .read("its agent's objects", () -> draft.declareUnreleased(spec, inside.live()))
        .flatMap(secret -> secret);
  }

  private static boolean isAgent(Revision release) {
    return release.chartName().equals(VendorNames.AGENT_CHART);
  }
}
