package io.coraloperator.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.api.rollout.RolloutStatus;
import io.coraloperator.api.rollout.RolloutStatus.State;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Verdict;
import io.coraloperator.waves.Approvals;
import io.coraloperator.waves.Decision;
import io.coraloperator.waves.Hold;
import io.coraloperator.waves.Member;
import io.coraloperator.waves.Member.Standing;
import io.coraloperator.waves.WaveMembers;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Puts a decision into a status of bounded size, and into one sentence. */
final class Report {
  private static final int MOST_SUBJECTS = 20;
  private static final int LONGEST_CAUSE = 200;
  private static final int MOST_HALTING_EDITS = 20;

  private final CoralRollout rollout;
  private final Decision decision;

  /** Each subject's first wave that is not finished, with what most needs a person first. */
  private final List<Front> fronts;

  private record Front(
      String subject, WaveMembers wave, Verdict verdict, Optional<Change> change) {}

  Report(CoralRollout rollout, Decision decision) {
    this.rollout = rollout;
    this.decision = decision;
    this.fronts =
        decision.subjects().entrySet().stream()
            .flatMap(subject -> front(subject.getKey(), subject.getValue()).stream())
            .sorted(
                Comparator.comparingInt(
                    front ->
                        List.of(
                                Reason.ROLLOUT_HALTED,
                                Reason.WAITING_FOR_APPROVAL,
                                Reason.SUSPENDED,
                                Reason.PROGRESSING)
                            .indexOf(front.verdict().reason())))
            .toList();
  }

  Verdict verdict() {
    Verdict first =
        fronts.stream()
            .findFirst()
            .map(Front::verdict)
            .orElseGet(
                () ->
                    rollout.getSpec().suspend()
                        ? new Verdict(
                            Reason.SUSPENDED, "No change can start while spec.suspend is true.")
                        : new Verdict(
                            Reason.RECONCILED,
                            waves().allMatch(wave -> wave.all().isEmpty())
                                ? "No CoralCluster names this rollout in spec.rolloutRef."
                                : "No change is under way."));
    String strays =
        rollout.approvals().stream()
            .filter(
                entry ->
                    rollout.getSpec().allWaves().stream()
                        .noneMatch(wave -> entry.matches(wave.name() + "/[0-9a-f]{8}")))
            .sorted()
            .limit(RolloutStatus.MOST_NAMED)
            .collect(joining(", "));
    return new Verdict(
        first.reason(),
        first.message()
            + named("Failed", Standing.FAILED, first.reason() != Reason.ROLLOUT_HALTED)
            + named("Skipped until they can catch up", Standing.SKIPPED, true)
            + (strays.isEmpty()
                ? ""
                : " The approval %s counts for nothing, since it is not WAVE/CHANGE."
                    .formatted(StringUtils.abbreviate(strays, LONGEST_CAUSE))));
  }

  RolloutStatus status(CommonStatus summary) {
    Optional<Front> first = fronts.stream().findFirst();
    List<RolloutStatus.Subject> subjects =
        Stream.concat(fronts.stream().map(Front::subject), decision.subjects().keySet().stream())
            .distinct()
            .limit(MOST_SUBJECTS)
            .map(this::subject)
            .toList();
    return new RolloutStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.lastHandledReconcileAt(),
        first
            .flatMap(Front::change)
            .map(change -> change.id() + " " + StringUtils.abbreviate(change.summary(), 40))
            .orElse(null),
        first.map(front -> front.wave().wave.name()).orElse(null),
        waves().mapToInt(Report::done).sum(),
        waves().mapToInt(Report::waiting).sum(),
        waves().mapToInt(wave -> wave.in(Standing.FAILED).size()).sum(),
        orNull(subjects),
        orNull(decision.admitted()));
  }

  private Optional<Front> front(String subject, List<WaveMembers> waves) {
    return waves.stream()
        .filter(WaveMembers::isHalted)
        .findFirst()
        .map(
            wave -> {
              Member failed = wave.in(Standing.FAILED).getFirst();
              return new Front(
                  subject,
                  wave,
                  new Verdict(
                      Reason.ROLLOUT_HALTED,
                      "%s is halted in the wave %s, since %s has failed on it. %s Revert the change or correct it; the rollout also goes on if the member recovers."
                          .formatted(
                              title(subject, failed.change()),
                              wave.wave.name(),
                              failed.name(),
                              failure(failed))),
                  failed.change());
            })
        .or(
            () ->
                waves.stream()
                    .filter(wave -> !changing(wave).isEmpty())
                    .findFirst()
                    .map(
                        _ ->
                            waves.stream()
                                .filter(wave -> !wave.unfinished().isEmpty())
                                .findFirst()
                                .orElseThrow())
                    .map(wave -> progress(subject, wave)));
  }

  private Front progress(String subject, WaveMembers wave) {
    Optional<Member> held =
        wave.in(Standing.WAITING).stream()
            .filter(member -> decision.holds().containsKey(member.uid()))
            .max(Comparator.comparing(member -> holdOf(member).kind()));
    Optional<Change> change =
        held.or(() -> changing(wave).stream().findFirst()).flatMap(Member::change);
    String start = "%s is in the wave %s. ".formatted(title(subject, change), wave.wave.name());

    Verdict verdict =
        held.filter(
                member -> holdOf(member).kind() != Hold.Kind.TURN || state(wave) == State.WAITING)
            .map(
                member -> {
                  Hold hold = holdOf(member);
                  String approval =
                      hold.approvable()
                          ? " "
                              + Approvals.command(
                                  rollout.getMetadata().getNamespace(),
                                  rollout.getMetadata().getName(),
                                  wave.wave.name(),
                                  change.orElseThrow().id())
                          : "";
                  return new Verdict(
                      switch (hold.kind()) {
                        case APPROVAL -> Reason.WAITING_FOR_APPROVAL;
                        case SUSPENSION -> Reason.SUSPENDED;
                        case TURN, TIME, MANIFESTS, HALT -> Reason.PROGRESSING;
                      },
                      start + hold.message() + approval);
                })
            .orElseGet(
                () ->
                    new Verdict(
                        Reason.PROGRESSING,
                        start
                            + (state(wave) == State.SOAKING
                                ? "It has to stay healthy for its soak of %s."
                                    .formatted(wave.wave.soak())
                                : "Waiting for %s."
                                    .formatted(wave.unfinished().getFirst().name()))));
    return new Front(subject, wave, verdict, change);
  }

  private RolloutStatus.Subject subject(String name) {
    List<WaveMembers> waves = requireNonNull(decision.subjects().get(name));
    List<String> haltedBy =
        waves.stream()
            .filter(WaveMembers::isHalted)
            .flatMap(wave -> wave.in(Standing.FAILED).stream())
            .map(member -> blamed(member.record().orElseThrow().edits()))
            .distinct()
            .limit(RolloutStatus.MOST_NAMED)
            .toList();
    return new RolloutStatus.Subject(
        name,
        waves.stream()
            .filter(wave -> !wave.wave.equals(Wave.REST) || !wave.all().isEmpty())
            .map(this::status)
            .toList(),
        orNull(haltedBy));
  }

  private static String blamed(Digests edits) {
    return Stream.of(StringUtils.split(edits.blamed().toString()))
        .limit(MOST_HALTING_EDITS)
        .collect(joining(" "));
  }

  private RolloutStatus.WaveStatus status(WaveMembers wave) {
    List<RolloutStatus.Hold> holds =
        wave.all().stream()
            .filter(
                member ->
                    decision.holds().containsKey(member.uid())
                        && holdOf(member).kind() != Hold.Kind.TURN)
            .map(
                member ->
                    new RolloutStatus.Hold(
                        member.change().orElseThrow().id(),
                        holdOf(member).message(),
                        holdOf(member).approvable()))
            .distinct()
            .limit(RolloutStatus.MOST_NAMED)
            .toList();
    return new RolloutStatus.WaveStatus(
        wave.wave.name(),
        state(wave),
        done(wave),
        waiting(wave),
        wave.in(Standing.FAILED).size(),
        wave.in(Standing.SKIPPED).size(),
        causes(wave.in(Standing.FAILED)),
        causes(wave.in(Standing.SKIPPED)),
        orNull(holds));
  }

  private State state(WaveMembers wave) {
    List<Member> changing = changing(wave);
    if (wave.isHalted()) {
      return State.HALTED;
    }
    if (changing.isEmpty()) {
      return wave.all().isEmpty() ? State.EMPTY : State.DONE;
    }
    if (wave.in(Standing.SOAKING).size() == wave.unfinished().size()) {
      return State.SOAKING;
    }
    return changing.stream().allMatch(member -> decision.holds().containsKey(member.uid()))
        ? State.WAITING
        : State.RUNNING;
  }

  /**
   * Those with an unfinished change. A member that has only joined, or is being installed, has
   * none.
   */
  private static List<Member> changing(WaveMembers wave) {
    return wave.unfinished().stream()
        .filter(
            member ->
                member
                    .record()
                    .filter(
                        record ->
                            record.change() != null
                                && record.state() != RolloutRecord.State.DONE
                                && record.state() != RolloutRecord.State.INSTALLING)
                    .isPresent())
        .toList();
  }

  private static int done(WaveMembers wave) {
    return wave.in(Standing.DONE).size() + wave.in(Standing.SOAKING).size();
  }

  private static int waiting(WaveMembers wave) {
    return wave.unfinished().size() - wave.in(Standing.SOAKING).size();
  }

  private Hold holdOf(Member member) {
    return requireNonNull(decision.holds().get(member.uid()));
  }

  private Stream<WaveMembers> waves() {
    return decision.subjects().values().stream().flatMap(List::stream);
  }

  private String named(String heading, Standing standing, boolean wanted) {
    List<String> names =
        waves().flatMap(wave -> wave.in(standing).stream()).map(Member::name).toList();
    int more = names.size() - RolloutStatus.MOST_NAMED;
    return names.isEmpty() || !wanted
        ? ""
        : " %s: %s%s."
            .formatted(
                heading,
                names.stream().limit(RolloutStatus.MOST_NAMED).collect(joining(", ")),
                more > 0 ? " and " + more + " more" : "");
  }

  private static String failure(Member member) {
    return switch (member.record().orElseThrow().health()) {
          case UNREACHABLE -> "It has been out of reach for 30 minutes. ";
          case RETRYING -> "It has been retrying for 30 minutes. ";
          case BUSY -> "It turned unhealthy in its soak. ";
          case HEALTHY, UNHEALTHY, CONTESTED -> "";
        }
        + StringUtils.abbreviate(member.cause(), 1000);
  }

  private static String title(String subject, Optional<Change> change) {
    return change
        .map(
            found -> "The change %s to the %s (%s)".formatted(found.id(), subject, found.summary()))
        .orElse("A change to the " + subject);
  }

  private static @Nullable List<String> causes(List<Member> members) {
    return orNull(
        members.stream()
            .limit(RolloutStatus.MOST_NAMED)
            .map(
                member ->
                    StringUtils.abbreviate(member.name() + ": " + member.cause(), LONGEST_CAUSE))
            .toList());
  }

  /** As status reads back, so that an unchanged one is not written again. */
  private static <T> @Nullable List<T> orNull(List<T> list) {
    return list.isEmpty() ? null : list;
  }
}
