package io.coraloperator.waves;

import static java.util.stream.Collectors.groupingBy;

import io.coraloperator.api.Digests;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.plan.Lazy;
import io.coraloperator.waves.Member.Standing;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The members of one subject in one wave, at one time. */
public final class WaveMembers {
  public final Wave wave;

  /** Whether any cluster is in the wave, with or without this subject. */
  final boolean matchesAnyone;

  final Lazy<Instant> editedAt =
      new Lazy<>(
          () ->
              all().stream()
                  .map(Member::editedAt)
                  .max(Comparator.naturalOrder())
                  .orElse(Instant.EPOCH));

  private final List<Member> all;
  private final Map<Standing, List<Member>> byStanding;
  private final Lazy<List<Digests>> provedInputs =
      new Lazy<>(
          () ->
              in(Standing.DONE).stream()
                  .map(member -> member.record().orElseThrow().inputs().parsed())
                  .distinct()
                  .toList());

  WaveMembers(Wave wave, boolean matchesAnyone, List<Member> members, Instant now) {
    this.wave = wave;
    this.matchesAnyone = matchesAnyone || !members.isEmpty();
    this.all = members;
    this.byStanding = members.stream().collect(groupingBy(member -> member.standing(now)));
  }

  public List<Member> all() {
    return all;
  }

  public List<Member> in(Standing standing) {
    return byStanding.getOrDefault(standing, List.of());
  }

  public List<Member> unfinished() {
    return Stream.of(Standing.values())
        .filter(Standing::isUnfinished)
        .flatMap(standing -> in(standing).stream())
        .toList();
  }

  public boolean isHalted() {
    return clusters(in(Standing.FAILED)) > wave.mostFailures(clusters(all));
  }

  int places() {
    return wave.mostAtOnce(clusters(all));
  }

  boolean hasRun(String version) {
    return Stream.of(Standing.DONE, Standing.SKIPPED)
        .flatMap(standing -> in(standing).stream())
        .flatMap(member -> member.record().stream())
        .anyMatch(record -> record.versions().contains(version));
  }

  boolean hasProved(Digests edits) {
    return provedInputs.get().stream().anyMatch(inputs -> inputs.includes(edits));
  }

  private static int clusters(List<Member> members) {
    return (int) members.stream().map(Member::cluster).distinct().count();
  }
}
