package io.coraloperator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UndoneWritesTest {
  private Instant now = Instant.parse("2027-01-01T00:00:00Z");
  private final UndoneWrites history = new UndoneWrites(() -> now);
  private final List<String> written = new ArrayList<>();

  /** One reconcile in which the named fields of a cloud object differ. */
  private Verdict reconcile(String... differing) {
    var update =
        new Step(
            "the role",
            () ->
                differing.length == 0
                    ? Finding.FINE
                    : Finding.needed(
                        Change.update(
                            "IAM role x",
                            Stream.of(differing)
                                .map(path -> new FieldChange(path, "theirs", "ours"))
                                .toList(),
                            () -> written.addAll(List.of(differing)))));
    var next = Step.check("what builds on it", () -> written.add("next")).needs(update);
    written.clear();
    List<Result> results =
        new StepRunner(false, new Redactor(), StepRunner.Owner.NONE)
            .run(List.of(update, next), history);
    history.review(results);
    return Verdict.of(results);
  }

  private void fight(int rounds, Duration apart) {
    for (int round = 0; round < rounds; round++) {
      assertThat(reconcile("trust").reason()).isEqualTo(Reason.RECONCILED);
      assertThat(written).contains("trust");
      reconcile();
      now = now.plus(apart);
    }
  }

  @Test
  void aWriteThatIsUndoneThreeTimesIsLeftForAnHourAndTheRestGoesOn() {
    fight(3, Duration.ofMinutes(10));

    Verdict stalled = reconcile("trust");
    assertThat(stalled.reason()).isEqualTo(Reason.MANAGED_ELSEWHERE);
    assertThat(stalled.message()).contains("trust of IAM role x");
    assertThat(written).containsExactly("next");

    now = now.plus(Duration.ofMinutes(59));
    reconcile("trust");
    assertThat(written).containsExactly("next");

    now = now.plus(Duration.ofMinutes(1));
    fight(1, Duration.ZERO);
  }

  @Test
  void anEditStartsAfresh() {
    fight(3, Duration.ZERO);
    history.clear();
    fight(3, Duration.ZERO);
  }

  @Test
  void occasionalDriftIsAlwaysRepaired() {
    fight(10, Duration.ofMinutes(31));
  }

  @Test
  void anotherFieldIsStillRepaired() {
    fight(3, Duration.ZERO);
    reconcile("trust", "tags");
    assertThat(written).contains("tags");
  }

  @Test
  void writesThatFollowEditedInputsAreNoFight() {
    for (int edit = 0; edit < 10; edit++) {
      var step = new Step("the release", () -> Finding.FINE);
      Change upgrade =
          new Change(Change.Action.UPGRADE, "Helm release x", List.of(), () -> {})
              .toward("values " + edit % 2);
      assertThat(history.judge(upgrade).left()).isEmpty();
      history.made(step, upgrade);
    }
  }
}
