package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** An installed chart that the operator knows: a core service's. */
public final class InstalledService extends InstalledChart {
  public final UpstreamChart upstream;

  public InstalledService(AddonContext context, UpstreamChart upstream) {
    super(context, upstream.placeIn(context.spec()));
    this.upstream = upstream;
  }

  /**
   * Refuses a take-over that would move the pods to another service account, and so away from their
   * role.
   */
  public void requireSameServiceAccount() {
    workloads().stream()
        .flatMap(id -> context.live().get(id).stream())
        .map(InstalledChart::accountOf)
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

  /**
   * Whether a default that the operator has not always had applies: to a new release, and to one
   * whose values show it. So an upgrade of the operator upgrades no release.
   */
  public boolean takesNewDefault(Predicate<JsonNode> shownIn) {
    return release.current().map(revision -> shownIn.test(revision.values().tree())).orElse(true);
  }

  /** Those of the kind that runs the service. */
  @Override
  public List<ObjectId> workloads() {
    return super.workloads().stream()
        .filter(id -> id.kind().equals(upstream.workloadKind()))
        .toList();
  }
}
