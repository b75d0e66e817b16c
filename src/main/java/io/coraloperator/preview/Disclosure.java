package io.coraloperator.preview;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.helm.drift.Preview;
import io.coraloperator.operator.Forecast;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Verdict;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What of a forecast the author of unreviewed manifests is told, and how briefly. */
record Disclosure(
    List<PlannedChange> changes,
    List<String> hidden,
    List<ResourcePlan.Fault> errors,
    List<String> waits) {
  private static final int LONGEST_TEXT = 1000;
  private static final int MOST_CHANGES = 250;
  private static final int MOST_ERRORS = 5;

  /**
   * These quote what helm or the API server said of objects that were rendered with the real
   * values.
   */
  private static final Set<Reason> QUOTING =
      EnumSet.of(
          Reason.HELM_FAILED,
          Reason.ROLLED_BACK,
          Reason.ROLLOUT_FAILED,
          Reason.CLUSTER_REJECTED,
          Reason.INVALID_KUBECONFIG,
          Reason.KUBECONFIG_MISMATCH);

  static Disclosure of(Forecast forecast) {
    Set<String> hidden = new LinkedHashSet<>();
    Set<ResourcePlan.Fault> errors = new LinkedHashSet<>();
    Set<String> waits = new LinkedHashSet<>();
    for (Result result : forecast.results()) {
      switch (result) {
        case Result.Failed(var _, Problem problem) when problem.reason() == Reason.BLOCKED ->
            hidden.add(brief(problem.getMessage()));
        case Result.Failed(Step step, Problem problem) ->
            errors.add(
                new ResourcePlan.Fault(
                    problem.reason().toString(),
                    "",
                    brief(forecast.clean().apply(message(step, problem)))));
        case Result.Waiting(Step step, Finding.Waiting waiting, boolean interrupted) -> {
          // What a wait says of a pod or a webhook may quote a value too.
          String message = "The operator is waiting for %s.".formatted(step.name);
          var _ =
              interrupted
                  ? errors.add(
                      new ResourcePlan.Fault(waiting.reason().toString(), "", brief(message)))
                  : waits.add(brief(message));
        }
        default -> {}
      }
    }
    List<PlannedChange> all = Verdict.plan(forecast.results());
    Stream<PlannedChange> more =
        Stream.of(
                new PlannedChange(
                    (all.size() - MOST_CHANGES) + " more objects", "Update", null, null))
            .filter(_ -> all.size() > MOST_CHANGES);
    return new Disclosure(
        Stream.concat(all.stream().limit(MOST_CHANGES).map(Disclosure::brief), more).toList(),
        List.copyOf(hidden),
        errors.stream().limit(MOST_ERRORS).toList(),
        waits.stream().limit(MOST_ERRORS).toList());
  }

  static String brief(String message) {
    return StringUtils.abbreviate(message, LONGEST_TEXT);
  }

  private static String message(Step step, Problem problem) {
    return !QUOTING.contains(problem.reason()) || problem.getMessage().contains(Preview.LACKS_KIND)
        ? problem.getMessage()
        : "It fails on %s. The cause may quote a secret value, so only the live resource's status gives it."
            .formatted(step.name);
  }

  private static PlannedChange brief(PlannedChange change) {
    return new PlannedChange(
        StringUtils.abbreviate(change.object(), LONGEST_TEXT),
        change.action(),
        change.fields() == null
            ? null
            : change.fields().stream()
                .map(
                    field ->
                        new FieldChange(
                            StringUtils.abbreviate(field.path(), LONGEST_TEXT),
                            StringUtils.abbreviate(field.from(), LONGEST_TEXT),
                            StringUtils.abbreviate(field.to(), LONGEST_TEXT)))
                .toList(),
        change.partOf());
  }
}
