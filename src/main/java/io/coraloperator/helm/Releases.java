package io.coraloperator.helm;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.lang3.math.NumberUtils;

/** Helm's release Secrets, read directly so that a settled release starts no process. */
public final class Releases {

  private static final ObjectMapper BOUNDED =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxDocumentLength(32 << 20).build())
              .build());

  private Releases() {}

  /** The releases of this name, in any namespace. */
  public static List<ReleaseName> named(Target target, String name) {
    return anywhere(target, "name=" + name);
  }

  /** The releases that the operator manages for this purpose, whatever they are called. */
  public static List<ReleaseName> managedAs(Target target, String purpose) {
    return anywhere(target, Mark.PURPOSE.label() + "=" + purpose);
  }

  private static List<ReleaseName> anywhere(Target target, String condition) {
    return target
        .call(
            api ->
                api.secrets()
                    .inAnyNamespace()
                    .withLabelSelector(
                        "owner=helm,status notin (superseded,uninstalled)," + condition)
                    .list())
        .getItems()
        .stream()
        .map(Secret::getMetadata)
        .map(
            record ->
                new ReleaseName(record.getNamespace(), record.getLabels().getOrDefault("name", "")))
        .distinct()
        .toList();
  }

  static Optional<Revision> latest(Target target, ReleaseName release) {
    return newest(target, release, "status!=superseded");
  }

  /** The newest revision before this one that was ever deployed. */
  static Optional<Revision> lastGoodBefore(Target target, Revision revision) {
    return newest(
        target, revision.release, "status in (deployed,superseded),version!=" + revision.number());
  }

  static Optional<Revision> numbered(Target target, ReleaseName release, int number) {
    return newest(target, release, "version=" + number);
  }

  /** A rollback takes no labels, so the revision that it undoes says whose it is. */
  static void markUndoing(Target target, Revision revision) {
    label(target, revision, Map.of(ReleaseLabels.UNDOING, Integer.toString(revision.number())));
  }

  static void mark(Target target, Revision revision, Map<Mark, String> marks) {
    label(
        target,
        revision,
        marks.entrySet().stream()
            .collect(Collectors.toMap(mark -> mark.getKey().label(), Map.Entry::getValue)));
  }

  /** The marks in force at a revision. After a rollback they are those of the one that it undid. */
  static Map<Mark, String> marksAt(Target target, Revision revision) {
    if (!revision.isRollback()
        || Integer.toString(revision.number()).equals(revision.marks.get(Mark.MARKED))) {
      return revision.marks;
    }
    return numbered(target, revision.release, revision.number() - 1)
        .map(undone -> marksAt(target, undone))
        .orElse(revision.marks);
  }

  private static void label(Target target, Revision revision, Map<String, String> labels) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    labels.forEach(patch.withObject("/metadata/labels")::put);
    target.run(
        api ->
            recordOf(revision, api).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
  }

  private static Resource<Secret> recordOf(Revision revision, KubernetesClient api) {
    return api.secrets()
        .inNamespace(revision.release.namespace())
        .withName(
            "sh.helm.release.v1.%s.v%d".formatted(revision.release.name(), revision.number()));
  }

  /** The hook that helm has started and not seen end, as in "Job migrate". */
  public static Optional<String> runningHook(Target target, ReleaseName release) {
    return latest(target, release).flatMap(Revision::runningHook);
  }

  /** Helm refuses to act while a revision is pending, and never gives up on one by itself. */
  static void markFailed(Target target, Revision revision) {
    Secret record = target.call(api -> recordOf(revision, api).require());
    if (!record.getMetadata().getLabels().getOrDefault("status", "").equals(revision.status())) {
      throw new StillWaiting(revision.release + " changed during the reconcile; looking again.");
    }
    ObjectNode payload = decode(record, ObjectNode.class);
    payload
        .withObjectProperty("info")
        .put("status", "failed")
        .put("description", "Helm was " + HelmErrors.INTERRUPTED);
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(Base64.getEncoder().wrap(packed))) {
      BOUNDED.writeValue(gzip, payload);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    record.getData().put("release", Base64.getEncoder().encodeToString(packed.toByteArray()));
    record.getMetadata().getLabels().put("status", "failed");
    target.run(api -> api.resource(record).update());
  }

  private static Optional<Revision> newest(Target target, ReleaseName release, String condition) {
    return target
        .call(
            api ->
                api.secrets()
                    .inNamespace(release.namespace())
                    .withLabelSelector(selector(release.name(), condition))
                    .list())
        .getItems()
        .stream()
        .max(
            Comparator.comparingInt(
                record -> NumberUtils.toInt(record.getMetadata().getLabels().get("version"))))
        .map(record -> new Revision(release, record, decode(record, Revision.Stored.class)));
  }

  private static String selector(String name, String condition) {
    return "owner=helm,name=" + name + "," + condition;
  }

  private static <T> T decode(Secret record, Class<T> type) {
    try (var json =
        new GZIPInputStream(
            new ByteArrayInputStream(
                Base64.getDecoder()
                    .decode(
                        Base64.getDecoder()
                            .decode(record.getData().getOrDefault("release", "")))))) {
      return BOUNDED.readValue(
          MemoryBudget.meteredJson(
              json, "Helm's record " + record.getMetadata().getName(), Reason.HELM_FAILED),
          type);
    } catch (IOException | IllegalArgumentException e) {
      if (e.getCause() instanceof Interruption noMemory) {
        throw noMemory;
      }
      throw new Problem(
          Reason.HELM_FAILED,
          "Helm's record %s/%s is damaged or passes the limit of 32 MiB. Restore it, or delete that Secret."
              .formatted(record.getMetadata().getNamespace(), record.getMetadata().getName()));
    }
  }
}
