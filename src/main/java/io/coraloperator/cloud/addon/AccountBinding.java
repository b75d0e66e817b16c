package io.coraloperator.cloud.addon;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gives the pods of any chart an identity. Each chart has its own values for that, so the operator
 * writes to the service account and the workloads themselves.
 *
 * @param annotation the one by which the cloud's webhook finds the identity
 * @param podLabel the one that the webhook asks of a pod, if it does
 */
public record AccountBinding(InstalledChart chart, String annotation, Optional<String> podLabel) {
  /**
   * On the service account: the identities that it has been given, and that are not yet taken back.
   */
  private static final String GIVEN = Api.GROUP + "/identities";

  /** On the service account: that the operator, and nobody before it, has set the annotation. */
  private static final String ANNOTATED = Api.GROUP + "/annotated";

  public List<String> given() {
    return List.of(StringUtils.split(chart.serviceAccountAnnotation(GIVEN).orElse("")));
  }

  /**
   * Notes the identity on the service account. With no value, the cloud needs no annotation there.
   */
  public Finding annotate(String identity, Optional<String> value) {
    rendered()
        .filter(
            set ->
                value
                    .filter(
                        wanted ->
                            !wanted.equalsIgnoreCase(set)
                                && !wanted.equals(FieldChange.KNOWN_LATER))
                    .isPresent())
        .ifPresent(
            set -> {
              throw new Problem(
                  Reason.INVALID_VALUES,
                  "The chart annotates the service account %s with %s: %s, which is not spec.role. Take that out of the values."
                      .formatted(chart.serviceAccount, annotation, set));
            });
    Stream<Change> noted =
        note(Stream.concat(given().stream(), Stream.of(identity)).distinct().toList());
    return Finding.needed(Stream.concat(noted, setAnnotation(value)).toList());
  }

  /**
   * Labels the workloads that run under the service account, and restarts those whose pods lack the
   * identity.
   */
  public void inPods(Steps steps, Restart.Injection identity) {
    List<ObjectId> bound = workloads();
    if (bound.isEmpty()
        && !chart.workloads().isEmpty()
        && live().get(chart.serviceAccountId()).isEmpty()) {
      throw noAccount();
    }
    for (ObjectId workload : bound) {
      Step labelled =
          steps.add(
              new Step(
                  "the labels of the pods of " + workload.name(),
                  () -> Finding.needed(setLabel(workload, "true").toList())));
      steps.add(
          new Step(
                  "the identity in the pods of " + workload.name(),
                  () -> new Restart(chart.release, workload).forIdentity(identity))
              .needs(labelled));
    }
  }

  /** Forgets the former identities, once the cloud has. */
  public Finding keepOnly(String identity) {
    return Finding.needed(given().isEmpty() ? List.of() : note(List.of(identity)).toList());
  }

  /**
   * Takes back all that {@link #annotate} and {@link #inPods} did. Running pods keep an identity,
   * so they are replaced.
   */
  public Finding clear() {
    if (given().isEmpty()) {
      return Finding.FINE;
    }
    String occasion =
        Text.fingerprint(
            "none after "
                + live().get(chart.serviceAccountId()).map(account -> account.at("/metadata/uid"))
                + given(),
            12);
    Stream<Change> restarts =
        workloads().stream()
            .flatMap(
                workload ->
                    Stream.concat(
                        setLabel(workload, null),
                        new Restart(chart.release, workload)
                                .once("identity", occasion)
                                .filter(_ -> workload.isWorkload())
                                .stream()));
    return Finding.needed(
        Stream.of(setAnnotation(Optional.empty()), restarts, note(List.of()))
            .flatMap(changes -> changes)
            .toList());
  }

  private Stream<Change> note(List<String> identities) {
    return identities.equals(given())
        ? Stream.empty()
        : Stream.of(
            Change.record(
                chart.serviceAccount, () -> write(Map.of(GIVEN, String.join(" ", identities)))));
  }

  /** One that the chart renders, or that was there before the operator came, is never taken off. */
  private Stream<Change> setAnnotation(Optional<String> value) {
    Optional<String> now = chart.serviceAccountAnnotation(annotation);
    if (rendered().isPresent()
        || now.equals(value)
        || (value.isEmpty() && chart.serviceAccountAnnotation(ANNOTATED).isEmpty())) {
      return Stream.empty();
    }
    return Stream.of(
        Change.update(
            live().describe(chart.serviceAccountId()),
            List.of(
                FieldChange.of(
                    "metadata.annotations." + annotation, now.orElse(null), value.orElse(null))),
            () ->
                write(
                    Map.of(
                        annotation,
                        value.orElse(""),
                        ANNOTATED,
                        value.isPresent() ? "true" : ""))));
  }

  private Stream<Change> setLabel(ObjectId workload, @Nullable String value) {
    return podLabel.stream()
        .filter(label -> rendered(workload).filter(object -> labelsOf(object).has(label)).isEmpty())
        .filter(
            label ->
                live()
                    .get(workload)
                    .filter(
                        object -> !Objects.equals(labelsOf(object).path(label).textValue(), value))
                    .isPresent())
        .map(
            label -> {
              ObjectNode patch = Yaml.JSON.createObjectNode();
              patch
                  .withObject(InstalledChart.podTemplate(workload.kind()) + "/metadata/labels")
                  .put(label, value);
              return Change.update(
                  live().describe(workload),
                  List.of(
                      FieldChange.of(
                          "spec.template.metadata.labels." + label,
                          value == null ? "true" : null,
                          value)),
                  () -> live().patch(workload, patch));
            });
  }

  /** An empty value takes its annotation off. */
  private void write(Map<String, String> annotations) {
    if (live().get(chart.serviceAccountId()).isEmpty()) {
      throw noAccount();
    }
    ObjectNode patch = Yaml.JSON.createObjectNode();
    annotations.forEach(
        (name, value) ->
            patch.withObject("/metadata/annotations").put(name, value.isEmpty() ? null : value));
    live().patch(chart.serviceAccountId(), patch);
  }

  private Problem noAccount() {
    String used =
        chart.workloads().stream()
            .flatMap(id -> live().get(id).stream())
            .map(InstalledChart::accountOf)
            .distinct()
            .collect(joining(", "));
    return new Problem(
        Reason.INVALID_SPEC,
        "spec.role is for the service account %s, which does not exist; the chart's pods run under: %s. Give the account that name in the chart's values, or replace this CoralAddon with one whose spec.release.serviceAccount names it."
            .formatted(chart.serviceAccount, used));
  }

  private List<ObjectId> workloads() {
    return chart
        .objects()
        .filter(id -> id.isWorkload() || id.kind().equals("CronJob"))
        .filter(
            id ->
                id.namespace().equals(chart.name.namespace())
                    && live()
                        .get(id)
                        .map(InstalledChart::accountOf)
                        .equals(Optional.of(chart.serviceAccount)))
        .toList();
  }

  private Optional<String> rendered() {
    return rendered(chart.serviceAccountId())
        .map(account -> account.at("/metadata/annotations").path(annotation).textValue());
  }

  private Optional<ObjectNode> rendered(ObjectId id) {
    return chart.release.current().stream()
        .flatMap(revision -> revision.objects().stream())
        .filter(object -> chart.release.idOf(object).equals(id))
        .findFirst();
  }

  private static JsonNode labelsOf(JsonNode workload) {
    return workload.at(
        InstalledChart.podTemplate(workload.path("kind").asText()) + "/metadata/labels");
  }

  private LiveObjects live() {
    return chart.context.live();
  }
}
