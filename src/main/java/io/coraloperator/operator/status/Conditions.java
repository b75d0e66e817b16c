package io.coraloperator.operator.status;

import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.ResourceState;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Verdict;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Turns a reconcile's results into kstatus conditions. */
public final class Conditions {
  public static final String READY = "Ready";

  private static final int LONGEST_MESSAGE = 4000;

  /** Request ids, times and ports, which differ on each try of the same failure. */
  private static final Pattern INCIDENTAL =
      Pattern.compile("[0-9a-fA-F:.TZ-]*[0-9][0-9a-fA-F:.TZ-]{4,}");

  private final Reported resource;
  private final Redactor redactor;
  private final Instant time;

  public Conditions(Reported resource, Redactor redactor, Instant time) {
    this.time = time;
    this.resource = resource;
    this.redactor = redactor;
  }

  public CommonStatus summarize(Verdict verdict, List<Result> results) {
    return summarize(verdict, results, Map.of());
  }

  /** {@code warnings} are further conditions that hold, by type. */
  public CommonStatus summarize(
      Verdict verdict, List<Result> results, Map<String, Problem> warnings) {
    List<StatusCondition> conditions = new ArrayList<>();
    conditions.add(detail(READY, verdict));
    conditions.add(flag("Reconciling", verdict, ResourceState.RECONCILING));
    conditions.add(flag("Stalled", verdict, ResourceState.STALLED));
    results.stream()
        .map(result -> result.step().condition)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(
            type ->
                conditions.add(
                    detail(
                        type,
                        Verdict.of(
                            results.stream()
                                .filter(result -> type.equals(result.step().condition))
                                .toList()))));
    warnings.forEach(
        (type, cause) ->
            conditions.add(condition(type, "True", cause.reason(), cause.getMessage())));
    List<PlannedChange> plan = Verdict.plan(results);
    return new CommonStatus(
        generation(),
        conditions,
        plan.isEmpty() ? null : plan,
        resource.request().reconcileAt().orElse(null));
  }

  /** For a reconcile that is still at work. The details stay as the last one left them. */
  public List<StatusCondition> waiting(String message) {
    CommonStatus now = summarize(new Verdict(Reason.PROGRESSING, message), List.of());
    Stream<StatusCondition> details =
        Optional.ofNullable(resource.getStatus()).map(Progress::conditions).stream()
            .flatMap(List::stream)
            .filter(last -> now.condition(last.type()).isEmpty());
    return Stream.concat(now.conditions().stream(), details).toList();
  }

  private StatusCondition detail(String type, Verdict verdict) {
    String status =
        switch (verdict.reason()) {
          case RECONCILED -> "True";
          case BLOCKED, SUSPENDED -> "Unknown";
          default -> "False";
        };
    return condition(type, status, verdict.reason(), verdict.message());
  }

  private StatusCondition flag(String type, Verdict verdict, ResourceState raisedIn) {
    boolean raised = verdict.state() == raisedIn;
    return condition(
        type, raised ? "True" : "False", verdict.reason(), raised ? verdict.message() : "");
  }

  private StatusCondition condition(String type, String status, Reason reason, String text) {
    String message = StringUtils.abbreviate(redactor.clean(text), LONGEST_MESSAGE);
    Optional<StatusCondition> unchanged =
        Optional.ofNullable(resource.getStatus())
            .flatMap(last -> last.condition(type))
            .filter(last -> last.status().equals(status));
    // A failure that is being retried keeps its first wording, or each try would write the status.
    return unchanged
        .filter(
            last ->
                reason.outlook == Reason.Outlook.TRYING
                    && last.reason().equals(reason.toString())
                    && last.observedGeneration() == generation()
                    && gist(last.message()).equals(gist(message)))
        .orElseGet(
            () ->
                new StatusCondition(
                    type,
                    status,
                    reason.toString(),
                    message,
                    unchanged
                        .map(StatusCondition::lastTransitionTime)
                        .orElseGet(() -> time.truncatedTo(ChronoUnit.SECONDS).toString()),
                    generation()));
  }

  private static String gist(String message) {
    return INCIDENTAL.matcher(message).replaceAll("");
  }

  private long generation() {
    return resource.getMetadata().getGeneration();
  }
}
