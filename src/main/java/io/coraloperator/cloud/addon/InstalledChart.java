package io.coraloperator.cloud.addon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.addon.AddonStatus;
import io.coraloperator.api.addon.ReleaseSpec;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.kube.ObjectId;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An add-on's chart as it is in the cluster: its release, its service account and its workloads.
 */
public class InstalledChart {
  public final AddonContext context;
  public final ReleaseName name;
  public final String serviceAccount;
  public final Release release;

  public InstalledChart(AddonContext context, ReleaseSpec.Place place) {
    this.context = context;
    ReleaseName where = new ReleaseName(place.namespace(), place.name());
    name = where;
    serviceAccount = place.serviceAccount();
    release =
        new Release(
            context.helm(),
            context.run(),
            context.resource(),
            context.addonName(),
            context.cluster().target(),
            context.live(),
            () -> where,
            () -> lastRecord(context));
  }

  /** The user's values. */
  public final ValueSources sources() {
    return new ValueSources(
        requireNonNullElse(context.spec().valuesFrom(), List.of()),
        context.spec().values(),
        context.resource().getMetadata().getNamespace(),
        context.helm(),
        context.run());
  }

  public final ObjectId serviceAccountId() {
    return ObjectId.of(ServiceAccount.class, name.namespace(), serviceAccount);
  }

  public final Optional<String> serviceAccountAnnotation(String key) {
    return context
        .live()
        .get(serviceAccountId())
        .map(account -> account.at("/metadata/annotations").path(key).textValue());
  }

  /** The workloads that the chart rendered. */
  public List<ObjectId> workloads() {
    return objects().filter(ObjectId::isWorkload).toList();
  }

  final Stream<ObjectId> objects() {
    return release.current().stream()
        .flatMap(revision -> revision.objects().stream())
        .map(release::idOf);
  }

  static String podTemplate(String kind) {
    return kind.equals("CronJob") ? "/spec/jobTemplate/spec/template" : "/spec/template";
  }

  static String accountOf(JsonNode workload) {
    return workload
        .at(podTemplate(workload.path("kind").asText()) + "/spec/serviceAccountName")
        .asText("default");
  }

  /** What status says of one API server says nothing of another. */
  private static Optional<ReleaseRecord> lastRecord(AddonContext context) {
    AddonStatus last = context.resource().lastStatus();
    return Optional.ofNullable(last.release())
        .filter(_ -> context.cluster().target().get().access().endpoint().equals(last.endpoint()));
  }
}
