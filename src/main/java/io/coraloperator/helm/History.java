package io.coraloperator.helm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The revisions of one release, read from Helm's Secrets so that a settled release starts no
 * process.
 */
record History(
    Target target, ReleaseName release, Function<String, List<ObjectNode>> manifestReader) {
  /**
   * Helm keeps ten. With the last that rolled out, the deployed one and the next, these make ten.
   */
  private static final int RECENT = 7;

  Optional<Revision> latest() {
    return newestFirst("status!=superseded").map(this::read).findFirst();
  }

  /** The newest revision before this one that was ever deployed. */
  Optional<Revision> lastGoodBefore(Revision revision) {
    return newestFirst("status in (deployed,superseded)")
        .filter(record -> number(record) < revision.number())
        .map(this::read)
        .filter(earlier -> earlier.failure().isEmpty())
        .findFirst();
  }

  Optional<Revision> numbered(int number) {
    return newestFirst("version=" + number).map(this::read).findFirst();
  }

  /**
   * A rollback and an uninstall take no labels, so the revision that they undo says whose they are.
   */
  void markUndoing(Revision revision) {
    label(revision, Map.of(ReleaseLabels.UNDOING, Integer.toString(revision.number())));
  }

  void mark(Revision revision, Map<Mark, String> marks) {
    label(
        revision,
        marks.entrySet().stream()
            .collect(Collectors.toMap(mark -> mark.getKey().label(), Map.Entry::getValue)));
  }

  /** The marks in force at a revision. After a rollback they are those of the one that it undid. */
  Map<Mark, String> marksAt(Revision revision) {
    if (!revision.isRollback()
        || Integer.toString(revision.number()).equals(revision.marks.get(Mark.MARKED))) {
      return revision.marks;
    }
    return numbered(revision.number() - 1).map(this::marksAt).orElse(revision.marks);
  }

  /**
   * Ends a revision in helm's own words. Helm refuses to act while one is pending, and never gives
   * up on it.
   */
  void markFailed(Revision revision, String cause) {
    String what =
        revision.isRollback()
            ? "Rollback"
            : revision.status().equals("pending-install") ? "Release" : "Upgrade";
    rewrite(
        revision,
        "failed",
        payload ->
            payload
                .withObjectProperty("info")
                .put("status", "failed")
                .put("description", "%s \"%s\" failed: %s".formatted(what, release.name(), cause)));
  }

  void rewrite(Revision revision, String status, Consumer<ObjectNode> edit) {
    Secret record = target.call(api -> recordOf(revision, api).require());
    if (!record.getMetadata().getLabels().getOrDefault("status", "").equals(revision.status())) {
      throw new StillWaiting(release + " changed during the reconcile; looking again.");
    }
    ObjectNode payload = RecordCodec.decode(record, ObjectNode.class);
    edit.accept(payload);
    RecordCodec.encode(payload, record);
    record.getMetadata().getLabels().put("status", status);
    target.run(api -> api.resource(record).update());
  }

  /** Drops revisions after this one, where helm would drop it as the oldest. */
  void makeRoomAfter(int kept, int next) {
    if (next - kept > RECENT + 1) {
      newestFirst("status!=deployed")
          .filter(record -> number(record) > kept && number(record) < next - RECENT)
          .forEach(record -> target.run(api -> api.resource(record).delete()));
    }
  }

  private void label(Revision revision, Map<String, String> labels) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    labels.forEach(patch.withObject("/metadata/labels")::put);
    target.run(
        api ->
            recordOf(revision, api).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
  }

  private Resource<Secret> recordOf(Revision revision, KubernetesClient api) {
    return api.secrets()
        .inNamespace(release.namespace())
        .withName("sh.helm.release.v1.%s.v%d".formatted(release.name(), revision.number()));
  }

  private Stream<Secret> newestFirst(String condition) {
    return target
        .call(
            api ->
                api.secrets()
                    .inNamespace(release.namespace())
                    .withLabelSelector("owner=helm,name=" + release.name() + "," + condition)
                    .list())
        .getItems()
        .stream()
        .sorted(Comparator.comparingInt(History::number).reversed());
  }

  static int number(Secret record) {
    return NumberUtils.toInt(record.getMetadata().getLabels().get("version"));
  }

  Revision read(Secret record) {
    return new Revision(
        release, record, RecordCodec.decode(record, Revision.Stored.class), manifestReader);
  }
}
