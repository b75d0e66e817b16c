package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Revision;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ManagedFields;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Versions;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes a Helm release of an agent that has none. Helm installs over the objects, so nothing is
 * deleted before the new pods run, and a failure is never undone by an uninstall.
 */
final class TakeOver {
  /** Helm's field manager. */
  static final String HELM = "helm";

  private static final String BEGUN = "begun";
  private static final String DONE = "done";
  private static final ObjectId DAEMON =
      ObjectId.of(DaemonSet.class, VendorNames.NODE_DAEMON, VendorNames.NODE_DAEMON);

  /**
   * What zoorikctl itself prunes, in its order, but for the CRDs, which hold the agent's records.
   */
  private static final List<Kind> PRUNED =
      List.of(
          Kind.CLUSTER_ROLE_BINDING,
          Kind.CLUSTER_ROLE,
          Kind.ROLE_BINDING,
          Kind.ROLE,
          Kind.POLICY_BINDING,
          Kind.POLICY,
          Kind.of(Service.class),
          Kind.CONFIG_MAP,
          Kind.of(DaemonSet.class));

  private final InstalledAgent agent;
  private final Release release;
  private final LiveObjects live;
  private final Lazy<List<ObjectNode>> rendered;

  /**
   * {@code rehearsal} gives the chart's objects, once the API server has passed them in a dry run.
   */
  TakeOver(InstalledAgent agent, Supplier<List<ObjectNode>> rehearsal) {
    this.agent = agent;
    this.release = agent.release;
    this.live = agent.live;
    this.rendered = new Lazy<>(rehearsal);
  }

  boolean isUnderWay() {
    return agent.unreleased().isPresent()
        || release.mark(Mark.TAKE_OVER).equals(Optional.of(BEGUN));
  }

  Map<Mark, String> marks() {
    return isUnderWay() ? Map.of(Mark.TAKE_OVER, BEGUN) : Map.of();
  }

  Optional<ObjectNode> formerOf(ObjectNode object) {
    return agent
        .unreleased()
        .flatMap(
            found ->
                live.get(release.idOf(object))
                    .map(existing -> new ManagedFields(existing, found.installers)))
        .filter(ManagedFields::exist)
        .map(ManagedFields::declared);
  }

  /**
   * Refuses, before any write, what would cost the agent a value, its credential or its next pod.
   */
  void check(String controlPlaneUrl, Predicate<List<String>> declared, BooleanSupplier keepsToken) {
    UnreleasedAgent found = agent.unreleased().orElse(null);
    if (found == null) {
      return;
    }
    Values running = Values.of(found.values.read());
    String url = running.tree().path("controlPlaneUrl").asText(controlPlaneUrl);
    if (!ControlPlane.origin(url).equalsIgnoreCase(ControlPlane.origin(controlPlaneUrl))) {
      throw new Problem(
          Reason.UNDECLARED_VALUES,
          "The agent is enrolled with another control plane than spec.agent.controlPlaneUrl, and its credential is good only there. Declare the controlPlaneUrl of ConfigMap zoorik-agent/zoorik-agent-config.");
    }
    if (keepsToken.getAsBoolean() && found.tokenSecret().isEmpty()) {
      throw new Problem(
          Reason.TOKEN_REQUIRED,
          "The Secret with the agent's connect token is gone, and no new pod starts without one. Give a new token in spec.agent.connectTokenSecretRef, and set the annotation %s."
              .formatted(Api.REENROL_AT));
    }
    Values afterwards = Values.of(new ObjectValues(this::inChart).read());
    List<String> lost =
        running.paths().stream()
            .filter(
                path ->
                    !running.at(path).asText().equals(afterwards.at(path).asText())
                        && !declared.test(path))
            .map(Values::name)
            .toList();
    if (!lost.isEmpty()) {
      throw new Problem(
          Reason.UNDECLARED_VALUES,
          "The agent has settings that the manifest does not declare: %s. Copy them from its objects into spec.agent.values or valuesFrom, or have kubectl coral discover write them."
              .formatted(String.join(", ", lost)));
    }
  }

  /**
   * Gives the installer's fields to Helm, so that those which the chart lacks go with the install.
   */
  Finding handOver() {
    return Finding.needed(
        agent
            .unreleased()
            .map(
                found ->
                    Change.update(
                        "Coral's agent, installed by " + found.installer(),
                        effects(found),
                        () -> handOver(found)))
            .stream()
            .toList());
  }

  /** Helm prunes nothing that it never had. For once the release has rolled out. */
  Finding prune() {
    if (!isUnderWay()) {
      return Finding.FINE;
    }
    List<ObjectNode> kept = release.current().map(Revision::objects).orElseGet(rendered);
    Set<ObjectId> ids =
        kept.stream()
            .map(object -> release.idOf(object).inAnyVersion())
            .collect(Collectors.toSet());
    List<Change> deletions =
        appliedBy(agent.unreleased().map(found -> found.installers).orElse(Set.of(HELM))).stream()
            .filter(
                object ->
                    !ids.contains(release.idOf(object.json()).inAnyVersion())
                        && object.deletedAt().isEmpty())
            .map(object -> Change.delete(object.toString(), () -> live.api().delete(object)))
            .toList();
    return Finding.needed(deletions).then(release.marking(Map.of(Mark.TAKE_OVER, DONE)));
  }

  private List<FieldChange> effects(UnreleasedAgent found) {
    List<FieldChange> effects =
        new ArrayList<>(List.of(FieldChange.of("manager", found.installer(), release.name())));
    Optional<String> from = found.values.version();
    Optional<String> to = new ObjectValues(this::inChart).version();
    if (!from.equals(to)) {
      boolean lower =
          from.isPresent() && to.isPresent() && Versions.compare(to.get(), from.get()) < 0;
      effects.add(
          FieldChange.of(
              "version",
              from.orElse("unknown"),
              to.orElse("unknown") + (lower ? " (a downgrade)" : "")));
    }
    if (inChart(DAEMON).isPresent() && live.get(DAEMON).isEmpty()) {
      effects.add(
          FieldChange.set("nodeDaemon", live.describe(DAEMON) + ", privileged, on every node"));
    }
    return effects;
  }

  /** The two objects that name the installer go last, so that a retry still knows it. */
  private void handOver(UnreleasedAgent found) {
    List<ObjectId> telling = List.of(AgentObjects.DEPLOYMENT, AgentObjects.CONFIG);
    Stream.concat(
            rendered.get().stream(), appliedBy(found.installers).stream().map(ApiObject::json))
        .map(release::idOf)
        .distinct()
        .sorted(Comparator.comparingInt(telling::indexOf))
        .forEach(
            id ->
                live.get(id)
                    .map(object -> new ManagedFields(object, found.installers))
                    .filter(ManagedFields::exist)
                    .ifPresent(fields -> live.patch(id, fields.handOverTo(HELM))));
  }

  /** What the agent makes or fills while it runs is none of the installer's. */
  private List<ApiObject> appliedBy(Set<String> managers) {
    return PRUNED.stream()
        .flatMap(
            kind ->
                live
                    .api()
                    .list(
                        kind,
                        "",
                        VendorNames.PART_OF_AGENT,
                        object ->
                            new ManagedFields(object.json(), managers).exist()
                                && ReleaseName.owning(object.json()).isEmpty()
                                && !AgentObjects.WRITTEN_DATA.contains(object.name())
                                && !object.name().equals(VendorNames.AUTOSCALER_LOCK))
                    .stream())
        .toList();
  }

  private Optional<ObjectNode> inChart(ObjectId id) {
    return rendered.get().stream().filter(object -> release.idOf(object).equals(id)).findFirst();
  }
}
