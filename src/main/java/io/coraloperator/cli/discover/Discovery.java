package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.kube.Targets;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.schema.Validator;
import io.coraloperator.schema.Violation;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** One run of discover: lists the clusters, reads them side by side, and adds them to the tree. */
final class Discovery {
  private static final int AT_ONCE = 16;

  private final Cloud cloud;
  private final Survey survey;
  private final DiscoverOptions options;
  private final Tree tree;
  private final Terminal terminal;
  private final Gaps gaps = new Gaps();

  Discovery(Cloud cloud, Survey survey, DiscoverOptions options, Tree tree, Terminal terminal) {
    this.cloud = cloud;
    this.survey = survey;
    this.options = options;
    this.tree = tree;
    this.terminal = terminal;
  }

  DiscoveryReport run(Targets targets) {
    String account = options.accountName(survey);
    List<Violation> violations = Validator.check(account(Set.of()), Optional.empty());
    if (!violations.isEmpty() || !options.namespace().matches(Api.LABEL)) {
      throw new CommandFailure(
          "The flags give no valid CoralAccount: "
              + violations.stream()
                  .map(Violation::toString)
                  .findFirst()
                  .orElse("-n must be a namespace's name"));
    }
    List<Survey.Area> areas = Patiently.get(survey::areas);
    Map<String, Survey.Listed> listed = new TreeMap<>();
    each(
            "Listing",
            areas,
            area ->
                gaps.read(
                        area.title(),
                        "its clusters",
                        () -> area.clusters().get().stream().filter(options::selects).toList())
                    .orElse(List.of()))
        .forEach(clusters -> clusters.forEach(cluster -> listed.put(cluster.id().key(), cluster)));

    List<Drafts> clusters =
        each("Reading cluster", List.copyOf(listed.values()), cluster -> read(cluster, targets));

    var written = new TreeUpdate(tree, account);
    if (!clusters.isEmpty()) {
      written.add(
          account(
              clusters.stream()
                  .flatMap(drafts -> drafts.roles.stream())
                  .collect(Collectors.toSet())),
          clusters,
          gaps);
    }
    tree.clustersOf(account)
        .forEach(
            (name, id) -> {
              if (!listed.containsKey(id.key())
                  && id.service().equals(cloud.service())
                  && gaps.read(name, "whether it still exists", () -> isGone(id, name, targets))
                      .orElse(false)) {
                written.noteGone(name);
              }
            });
    return written.report(areas.stream().map(Survey.Area::title).toList(), clusters, gaps.list());
  }

  private Drafts read(Survey.Listed cluster, Targets targets) {
    var drafts =
        new Drafts(
            tree.nameOf(cluster.id())
                .orElseGet(() -> Drafts.distinctName(cluster.name(), cluster.id().key())),
            options.namespace(),
            gaps);
    try (var context = new LocalContext()) {
      new ClusterSurvey(cloud, survey, cluster.id(), drafts, targets, options, context).run();
    }
    return drafts;
  }

  /** One that a filter or a failed list has left out is not gone, so the cloud is asked. */
  private boolean isGone(ClusterId id, String name, Targets targets) {
    try (var context = new LocalContext()) {
      var _ =
          new ClusterSurvey(
                  cloud,
                  survey,
                  id,
                  new Drafts(name, options.namespace(), gaps),
                  targets,
                  options,
                  context)
              .open()
              .cluster()
              .id();
      return false;
    } catch (Problem problem) {
      if (problem.reason() == Reason.CLUSTER_NOT_FOUND) {
        return true;
      }
      throw problem;
    }
  }

  private ObjectNode account(Set<String> roles) {
    var spec =
        new JsonBuilder()
            .set("allowedNamespaces", List.of(options.namespace()))
            .set("allowedRoles", roles.isEmpty() ? null : new TreeSet<>(roles))
            .set("apiServerProxy", options.proxy().map(ConnectProxy::toString).orElse(null));
    Yaml.JSON
        .valueToTree(survey.access())
        .forEachEntry(
            (cloudName, access) -> {
              access
                  .properties()
                  .removeIf(field -> field.getValue().isArray() && field.getValue().isEmpty());
              spec.set(cloudName, access);
            });
    return Drafts.manifest(CoralAccount.class, "", options.accountName(survey), spec);
  }

  private <T, R> List<R> each(String doing, List<T> items, Function<T, R> work) {
    var done = new AtomicInteger();
    return items.stream()
        .gather(
            Gatherers.mapConcurrent(
                AT_ONCE,
                item -> {
                  R result = work.apply(item);
                  terminal.progress(
                      "%s %d of %d".formatted(doing, done.incrementAndGet(), items.size()));
                  return result;
                }))
        .toList();
  }
}
