package io.coraloperator.helm;

import io.coraloperator.kube.Target;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Finds releases by the labels of Helm's records. */
public final class Releases {

  private static final long PAGE = 20;

  private Releases() {}

  /** The releases of this name, in any namespace. */
  public static List<ReleaseName> named(Target target, String name) {
    return anywhere(target, "name=" + name);
  }

  /** The releases that the operator manages for this purpose, whatever they are called. */
  public static List<ReleaseName> managedAs(Target target, String purpose) {
    return anywhere(target, Mark.PURPOSE.label() + "=" + purpose);
  }

  /** The latest revision of every release. Their objects are not read. */
  public static List<Revision> all(Target target) {
    return records(target, "name").stream()
        .collect(
            Collectors.toMap(
                Releases::nameIn,
                record -> record,
                BinaryOperator.maxBy(Comparator.comparingInt(History::number))))
        .entrySet()
        .stream()
        .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
        .map(entry -> new History(target, entry.getKey(), _ -> List.of()).read(entry.getValue()))
        .toList();
  }

  private static List<ReleaseName> anywhere(Target target, String condition) {
    return records(target, condition).stream().map(Releases::nameIn).distinct().toList();
  }

  /** In short pages, since a record can take a megabyte. */
  private static List<Secret> records(Target target, String condition) {
    List<Secret> records = new ArrayList<>();
    var page = new ListOptionsBuilder().withLimit(PAGE).build();
    do {
      SecretList listed =
          target.call(
              api ->
                  api.secrets()
                      .inAnyNamespace()
                      .withLabelSelector(
                          "owner=helm,status notin (superseded,uninstalled)," + condition)
                      .list(new ListOptionsBuilder(page).build()));
      records.addAll(listed.getItems());
      page.setContinue(listed.getMetadata().getContinue());
    } while (StringUtils.isNotEmpty(page.getContinue()));
    return records;
  }

  private static ReleaseName nameIn(Secret record) {
    return new ReleaseName(
        record.getMetadata().getNamespace(),
        record.getMetadata().getLabels().getOrDefault("name", ""));
  }

  /** The hook that helm has started and not seen end, as in "Job migrate". */
  public static Optional<String> runningHook(Target target, ReleaseName release) {
    return new History(target, release, _ -> List.of())
        .latest()
        .flatMap(Revision::runningHook)
        .map(Revision.Hook::toString);
  }
}
