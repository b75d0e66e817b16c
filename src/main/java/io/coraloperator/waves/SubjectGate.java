package io.coraloperator.waves;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.plan.Lazy;
import io.coraloperator.waves.Hold.Kind;
import io.coraloperator.waves.Member.Standing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/** Decides for the members of one subject, which moves and halts on its own. */
final class SubjectGate {
  /** How long git may take to apply the manifests of one commit. */
  private static final Duration MANIFESTS_MAY_LAG = Duration.ofMinutes(10);

  /**
   * A member that has taken a change back shows for this long that the change was never finished.
   */
  private static final Duration REVERT_SHOWS = Duration.ofHours(1);

  private final Decision.Rules rules;
  private final List<WaveMembers> waves;
  private final Map<String, Schedule> windows;
  private final Ledger ledger;
  private final Instant now;
  private final Lazy<Set<String>> unfinishedChanges = new Lazy<>(this::findUnfinishedChanges);
  private final Lazy<Map<String, Instant>> withdrawals = new Lazy<>(this::findWithdrawals);

  SubjectGate(
      Decision.Rules rules,
      List<WaveMembers> waves,
      Map<String, Schedule> windows,
      Ledger ledger,
      Instant now) {
    this.rules = rules;
    this.waves = waves;
    this.windows = windows;
    this.ledger = ledger;
    this.now = now;
  }

  void decide() {
    Optional<Hold> stop = suspension().or(this::halt);
    Optional<Hold> unsettled = settling();
    for (int index = 0; index < waves.size(); index++) {
      decide(waves.get(index), waves.subList(0, index), stop, unsettled);
    }
  }

  private void decide(
      WaveMembers wave, List<WaveMembers> earlier, Optional<Hold> stop, Optional<Hold> unsettled) {
    Optional<Hold> closed = window(wave);
    Optional<Hold> before = earlierWaves(earlier).or(() -> unsettled);
    int places = wave.places();
    Set<String> changing = new HashSet<>();
    List<Member> candidates = new ArrayList<>();

    for (Member member : wave.all()) {
      if (member.isChanging(now)) {
        changing.add(member.cluster());
        member
            .admission()
            .filter(_ -> places < Integer.MAX_VALUE && member.is(State.STARTED))
            .ifPresent(ledger::keep);
      }
      // It may be starting at this moment, so only a stop takes an admission back.
      if (member.mayStillStart()
          && stop.isEmpty()
          && closed.isEmpty()
          && member
              .admission()
              .filter(admission -> ledger.had(admission) && ledger.admit(admission))
              .isPresent()) {
        changing.add(member.cluster());
      } else if (member.isReadyToStart() && !admitsAsRevert(member)) {
        candidates.add(member);
      }
    }

    Map<String, Optional<Hold>> byChange = new HashMap<>();
    for (Member member : candidates) {
      Change change = member.change().orElseThrow();
      Optional<Hold> hold =
          stop.or(() -> before)
              .or(() -> withdrawal(change))
              .or(
                  () ->
                      byChange.computeIfAbsent(
                          change.id() + change.seenAt(), _ -> proof(member, wave, earlier)))
              .or(() -> closed);
      if (hold.isEmpty()
          && (changing.contains(member.cluster()) || changing.size() < places)
          && ledger.admit(member.admission().orElseThrow())) {
        changing.add(member.cluster());
      } else {
        ledger.holds.put(
            member.uid(),
            hold.orElseGet(() -> new Hold(Kind.TURN, "Other clusters of the wave are taking it.")));
      }
    }
  }

  private boolean admitsAsRevert(Member member) {
    return member
            .change()
            .map(Change::undoes)
            .filter(undone -> unfinishedChanges.get().contains(undone))
            .isPresent()
        && ledger.admit(member.admission().orElseThrow().asRevert());
  }

  private Set<String> findUnfinishedChanges() {
    Stream<String> underWay =
        waves.stream()
            .flatMap(
                wave ->
                    Stream.concat(wave.unfinished().stream(), wave.in(Standing.FAILED).stream()))
            .filter(member -> !member.is(State.DONE))
            .flatMap(member -> member.change().stream())
            .map(Change::id);
    Stream<String> left =
        members()
            .flatMap(
                member ->
                    member
                        .left()
                        .filter(
                            found ->
                                !member.is(State.DONE)
                                    || Instant.parse(found.at()).plus(REVERT_SHOWS).isAfter(now))
                        .stream())
            .flatMap(found -> found.changes().stream());
    return Stream.concat(underWay, left).collect(toSet());
  }

  private Map<String, Instant> findWithdrawals() {
    return members()
        .flatMap(member -> member.left().stream())
        .filter(RolloutRecord.Left::withdrawn)
        .collect(
            toMap(
                left -> left.changes().getFirst(),
                left -> Instant.parse(left.at()),
                ObjectUtils::max));
  }

  /**
   * A revert or a fix reaches the failed member first, and that must not let the others take what
   * it replaces.
   */
  private Optional<Hold> withdrawal(Change change) {
    return Optional.ofNullable(withdrawals.get().get(change.id()))
        .filter(at -> at.isAfter(Instant.parse(change.seenAt())))
        .map(at -> at.plus(MANIFESTS_MAY_LAG))
        .filter(now::isBefore)
        .map(
            end -> {
              ledger.lookAgainAt(end);
              return new Hold(
                  Kind.TIME,
                  "Another member has just dropped this change, so it waits 10 minutes in case the same edit is still to come here.");
            });
  }

  private Optional<Hold> suspension() {
    return Optional.of(
            new Hold(
                Kind.SUSPENSION,
                "The rollout is suspended. Set its spec.suspend to false to go on."))
        .filter(_ -> rules.spec().suspend());
  }

  private Optional<Hold> halt() {
    return waves.stream()
        .filter(WaveMembers::isHalted)
        .findFirst()
        .map(
            wave ->
                new Hold(
                    Kind.HALT,
                    "The rollout is halted, because %s has failed in the wave %s."
                        .formatted(wave.in(Standing.FAILED).getFirst().name(), wave.wave.name())));
  }

  private Optional<Hold> settling() {
    return members()
        .map(member -> member.editedAt().plus(rules.spec().settleTime()))
        .max(Comparator.naturalOrder())
        .filter(now::isBefore)
        .map(
            settled -> {
              ledger.lookAgainAt(settled);
              return new Hold(
                  Kind.TURN,
                  "Manifests are still changing, and have to settle for %s."
                      .formatted(rules.spec().settle()));
            });
  }

  private Optional<Hold> window(WaveMembers wave) {
    Schedule schedule = windows.get(wave.wave.name());
    if (schedule == null || wave.all().stream().noneMatch(member -> member.is(State.WAITING))) {
      return Optional.empty();
    }
    Instant opening = schedule.opening(now);
    ledger.lookAgainAt(opening);
    ledger.lookAgainAt(schedule.closing(now));
    return Optional.of(
            new Hold(
                Kind.TIME,
                "The window of the wave %s opens at %s.".formatted(wave.wave.name(), opening)))
        .filter(_ -> opening.isAfter(now));
  }

  private static Optional<Hold> earlierWaves(List<WaveMembers> earlier) {
    return earlier.stream()
        .filter(wave -> !wave.unfinished().isEmpty())
        .findFirst()
        .map(
            wave ->
                wave.unfinished().size() == wave.in(Standing.SOAKING).size()
                        && wave.wave.soakTime().isPositive()
                    ? new Hold(
                        Kind.TIME,
                        "The wave %s has to stay healthy for its soak of %s."
                            .formatted(wave.wave.name(), wave.wave.soak()))
                    : new Hold(
                        Kind.TURN,
                        "%s of the wave %s has not finished."
                            .formatted(wave.unfinished().getFirst().name(), wave.wave.name())));
  }

  /** The earlier waves are at rest, but that proves this change only if they have had it. */
  private Optional<Hold> proof(Member member, WaveMembers own, List<WaveMembers> earlier) {
    if (isApproved(member, own)) {
      return Optional.empty();
    }
    return earlier.stream()
        .filter(
            wave ->
                !isApproved(member, wave)
                    || (wave.matchesAnyone && !wave.in(Standing.DONE).isEmpty()))
        .flatMap(wave -> proofBy(wave, member).stream())
        .findFirst()
        .or(
            () ->
                Optional.of(
                        new Hold(
                            Kind.APPROVAL,
                            "The wave %s needs approval.".formatted(own.wave.name())))
                    .filter(_ -> own.wave.approval() == Wave.Approval.MANUAL));
  }

  private Optional<Hold> proofBy(WaveMembers wave, Member member) {
    String name = wave.wave.name();
    if (!wave.matchesAnyone) {
      return Optional.of(
          new Hold(
              Kind.APPROVAL,
              "The wave %s matches no cluster, so nothing has tried the change.".formatted(name)));
    }
    if (wave.all().isEmpty()) {
      return Optional.empty();
    }
    if (wave.in(Standing.DONE).isEmpty()) {
      return Optional.of(
          new Hold(Kind.APPROVAL, "No member of the wave %s could be verified.".formatted(name)));
    }

    RolloutRecord record = member.record().orElseThrow();
    Digests edits = record.edits();
    if (record.inputs().version() != null
        && edits.sets(Digests.VERSION)
        && !wave.hasRun(record.inputs().version())) {
      return Optional.of(
          new Hold(
              Kind.APPROVAL,
              "No member of the wave %s has run %s.".formatted(name, record.inputs().version())));
    }
    // An edit of the earlier wave may be from a commit that has yet to reach this member.
    Instant end = ObjectUtils.max(member.editedAt(), wave.editedAt.get()).plus(MANIFESTS_MAY_LAG);
    if (!now.isBefore(end) || wave.hasProved(edits.without(Digests.VERSION))) {
      return Optional.empty();
    }
    ledger.lookAgainAt(end);
    return Optional.of(
        new Hold(
            Kind.MANIFESTS,
            "No member of the wave %s has this change, so it waits 10 minutes in case their manifests are still to come."
                .formatted(name)));
  }

  private boolean isApproved(Member member, WaveMembers wave) {
    return rules.approvals().contains(wave.wave.name() + "/" + member.change().orElseThrow().id());
  }

  private Stream<Member> members() {
    return waves.stream().flatMap(wave -> wave.all().stream());
  }
}
