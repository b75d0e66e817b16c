package io.coraloperator.api.rollout;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Progress;
import io.coraloperator.api.StatusCondition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far each change has come, and who may go next. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RolloutStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable String lastHandledReconcileAt,
    @JsonPropertyDescription("The change that most needs attention, if any is unfinished.")
        @Nullable String change,
    @JsonPropertyDescription("The wave that it is in.") @Nullable String wave,
    @JsonPropertyDescription("The members that are healthy on what they declare.") int done,
    @JsonPropertyDescription("The members that have a change to take, or to finish.") int waiting,
    @JsonPropertyDescription("The members that have failed on a change.") int failed,
    @JsonPropertyDescription(
            "What moves on its own: the agent, each add-on, and pools. At most 20 are listed, the unfinished first.")
        @Nullable List<Subject> subjects,
    @JsonPropertyDescription(
            "The members that may start, each as the start of its UID and its change.")
        @Nullable List<String> admitted)
    implements Progress {
  public static final RolloutStatus NONE =
      new RolloutStatus(null, null, null, null, null, 0, 0, 0, null, null);

  /** How many members or changes a wave lists by name. */
  public static final int MOST_NAMED = 5;

  /** The agent, one add-on, or pools. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Subject(
      @JsonPropertyDescription("agent, pools, or an add-on's chart or managed name.") String name,
      @JsonPropertyDescription("Each wave, in order.") List<WaveStatus> waves,
      @JsonPropertyDescription(
              "Fingerprints of the changes that have halted it. A first install that has one waits.")
          @Nullable List<String> haltedBy) {}

  /** One subject in one wave. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record WaveStatus(
      @JsonPropertyDescription("The wave's name.") String name,
      @JsonPropertyDescription("Empty, Waiting, Running, Soaking, Halted or Done.") State state,
      @JsonPropertyDescription("Its members that are healthy on what they declare.") int done,
      @JsonPropertyDescription("Those that have a change to take, or to finish.") int waiting,
      @JsonPropertyDescription("Those that have failed on a change.") int failed,
      @JsonPropertyDescription(
              "Those that were suspended, unreachable or broken before. They catch up later.")
          int skipped,
      @JsonPropertyDescription("The first few that have failed, with the cause.")
          @Nullable List<String> failedMembers,
      @JsonPropertyDescription("The first few that are skipped, with the cause.")
          @Nullable List<String> skippedMembers,
      @JsonPropertyDescription("The first few changes that wait for more than their turn.")
          @Nullable List<Hold> holds) {}

  /** Where a wave stands. */
  public enum State {
    @JsonProperty("Empty")
    EMPTY,
    @JsonProperty("Waiting")
    WAITING,
    @JsonProperty("Running")
    RUNNING,
    @JsonProperty("Soaking")
    SOAKING,
    @JsonProperty("Halted")
    HALTED,
    @JsonProperty("Done")
    DONE
  }

  /** Why a change may not start in a wave. */
  public record Hold(
      @JsonPropertyDescription("The change, as an approval names it.") String change,
      @JsonPropertyDescription("What it waits for.") String message,
      @JsonPropertyDescription("Whether an approval would let it in.") boolean approvable) {}

  /** What is known stays, so that a halt still holds first installs. */
  public RolloutStatus admittingNobody(Progress summary) {
    return new RolloutStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.lastHandledReconcileAt(),
        change,
        wave,
        done,
        waiting,
        failed,
        subjects,
        null);
  }

  public List<String> admissions() {
    return requireNonNullElse(admitted, List.of());
  }

  public Optional<Subject> subject(String name) {
    return requireNonNullElse(subjects, List.<Subject>of()).stream()
        .filter(subject -> subject.name().equals(name))
        .findFirst();
  }
}
