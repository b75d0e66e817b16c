package io.coraloperator.cloud.addon;

import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.AddonStatus;
import io.coraloperator.api.addon.ReleaseSpec;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.List;
import java.util.Optional;

/** A service as it is in the cluster: its release, its service account and its workloads. */
public final class InstalledService {
  public final AddonContext context;
  public final UpstreamChart upstream;
  public final ReleaseName name;
  public final String serviceAccount;
  public final Release release;

  public InstalledService(AddonContext context, UpstreamChart upstream, Helm helm) {
    this.context = context;
    this.upstream = upstream;
    ReleaseName where = nameOf(context.spec(), upstream);
    name = where;
    serviceAccount =
        Optional.ofNullable(context.spec().release())
            .map(ReleaseSpec::serviceAccount)
            .orElse(upstream.chart());
    release =
        new Release(
            helm,
            context.cluster()::now,
            context.resource(),
            context.addonName(),
            context.cluster().target(),
            context.live(),
            () -> where,
            () -> lastRecord(context));
  }

  public static ReleaseName nameOf(AddonSpec spec, UpstreamChart upstream) {
    Optional<ReleaseSpec> declared = Optional.ofNullable(spec.release());
    return new ReleaseName(
        declared.map(ReleaseSpec::namespace).orElse(upstream.namespace()),
        declared.map(ReleaseSpec::name).orElse(upstream.chart()));
  }

  /**
   * Refuses a take-over that would move the pods to another service account, and so away from their
   * role.
   */
  public void requireSameServiceAccount() {
    workloads().stream()
        .flatMap(id -> context.live().get(id).stream())
        .map(workload -> workload.at("/spec/template/spec/serviceAccountName").asText("default"))
        .filter(account -> !account.equals(serviceAccount))
        .findFirst()
        .ifPresent(
            account -> {
              throw new Problem(
                  Reason.FOREIGN_OBJECT,
                  "%s runs under the service account %s, not %s. Replace this CoralAddon with one whose spec.release.serviceAccount names it."
                      .formatted(name, account, serviceAccount));
            });
  }

  /** The text that the installed release has at this JSON pointer of its values. */
  public Optional<String> value(String pointer) {
    return release.current().map(revision -> revision.values().tree().at(pointer).textValue());
  }

  public Optional<String> serviceAccountAnnotation(String key) {
    return context
        .live()
        .get(ObjectId.of(ServiceAccount.class, name.namespace(), serviceAccount))
        .map(account -> account.at("/metadata/annotations").path(key).textValue());
  }

  /** The Deployments or DaemonSets that the chart rendered. */
  public List<ObjectId> workloads() {
    return release.current().stream()
        .flatMap(revision -> revision.objects().stream())
        .map(object -> ObjectId.of(object, name.namespace()))
        .filter(id -> id.kind().equals(upstream.workloadKind()))
        .toList();
  }

  /** What status says of one API server says nothing of another. */
  private static Optional<ReleaseRecord> lastRecord(AddonContext context) {
    AddonStatus last = context.resource().lastStatus();
    return Optional.ofNullable(last.release())
        .filter(_ -> context.cluster().target().get().access().endpoint().equals(last.endpoint()));
  }
}
