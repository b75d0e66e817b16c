package io.coraloperator.waves;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.Wave;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Who may go next, as a pure function of a rollout, its members and the time.
 *
 * @param holds for each member that could start and may not, by its UID
 * @param admitted the admissions to keep in status
 * @param next when the clock alone would change the answer
 */
public record Decision(
    SortedMap<String, List<WaveMembers>> subjects,
    Map<String, Hold> holds,
    List<String> admitted,
    Optional<Instant> next) {

  /**
   * What a rollout asks for, and has given out.
   *
   * @param approvals each as WAVE/CHANGE
   * @param admitted those of the last decision
   * @param matched the waves that have a cluster
   */
  public record Rules(
      RolloutSpec spec, Set<String> approvals, Set<String> admitted, Set<String> matched) {}

  /** Throws a {@link Problem} for a window that could never open. */
  public static Decision of(Rules rules, List<Member> members, Instant now) {
    Map<String, Schedule> windows =
        rules.spec().waves().stream()
            .filter(wave -> wave.window() != null)
            .collect(
                toMap(
                    Wave::name,
                    wave -> new Schedule(wave.name(), requireNonNull(wave.window()), now)));
    var ledger = new Ledger(rules.admitted(), now);
    var subjects = new TreeMap<String, List<WaveMembers>>();

    members.stream()
        .sorted(Comparator.comparing(Member::cluster).thenComparing(Member::name))
        .collect(groupingBy(Member::subject))
        .forEach(
            (subject, ofSubject) -> {
              Map<String, List<Member>> byWave =
                  ofSubject.stream()
                      .map(member -> member.forgiven(ofSubject, now))
                      .collect(groupingBy(Member::wave));
              subjects.put(
                  subject,
                  rules.spec().allWaves().stream()
                      .map(
                          wave ->
                              new WaveMembers(
                                  wave,
                                  rules.matched().contains(wave.name()),
                                  byWave.getOrDefault(wave.name(), List.of()),
                                  now))
                      .toList());
            });
    subjects
        .values()
        .forEach(waves -> new SubjectGate(rules, waves, windows, ledger, now).decide());
    members.forEach(member -> member.deadline().ifPresent(ledger::lookAgainAt));
    return new Decision(subjects, ledger.holds, ledger.admitted(), ledger.next());
  }
}
