package io.coraloperator.helm;

import io.coraloperator.kube.Target;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;
import java.util.Optional;

/** Finds releases by the labels of Helm's records. */
public final class Releases {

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

  /** The hook that helm has started and not seen end, as in "Job migrate". */
  public static Optional<String> runningHook(Target target, ReleaseName release) {
    return new History(target, release, _ -> List.of())
        .latest()
        .flatMap(Revision::runningHook)
        .map(Revision.Hook::toString);
  }
}
