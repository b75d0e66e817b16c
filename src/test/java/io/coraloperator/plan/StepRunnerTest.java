package io.coraloperator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StepRunnerTest {
  private final List<String> happened = new ArrayList<>();
  private final Redactor redactor = new Redactor();

  private List<String> run(boolean planning, Step... steps) {
    var owner =
        new StepRunner.Owner() {
          @Override
          public void takeOwnership() {
            happened.add("own");
          }

          @Override
          public void changed(Change.Action action, PlannedChange change) {
            happened.add("told of " + change.object());
          }
        };
    return new StepRunner(planning, redactor, owner)
        .run(List.of(steps)).stream()
            .map(result -> result.step().name + " " + result.getClass().getSimpleName())
            .toList();
  }

  private Step creating(String name) {
    return new Step(
        name,
        () -> Finding.needed(Change.create(name, List.of(), () -> happened.add("write " + name))));
  }

  private static Step failing(String name) {
    return Step.check(
        name,
        () -> {
          throw new Problem(Reason.CLOUD_UNAVAILABLE, "No answer.");
        });
  }

  @Test
  void ownershipIsTakenBeforeAWriteAndAPlanDoesNeither() {
    Step role = creating("role");
    assertThat(run(true, role, creating("policy").needs(role).owning()))
        .containsExactly("role Planned", "policy Planned");
    assertThat(happened).isEmpty();

    assertThat(run(false, role)).containsExactly("role Done");
    assertThat(happened).containsExactly("own", "write role", "told of role");
  }

  @Test
  void aFailureHoldsUpOnlyWhatNeedsIt() {
    Step role = failing("role");
    Step policy = creating("policy").needs(role);

    assertThat(run(false, role, policy, creating("chart").needs(policy), creating("other")))
        .containsExactly("role Failed", "policy Blocked", "chart Blocked", "other Done");
  }

  @Test
  void aWaitHoldsUpApplyButNotAPlan() {
    Step rollout = new Step("rollout", () -> Finding.waiting("Rolling out."));
    Step next = creating("next").needs(rollout);

    assertThat(run(false, rollout, next)).containsExactly("rollout Waiting", "next Blocked");
    assertThat(run(true, rollout, next)).containsExactly("rollout Waiting", "next Planned");
  }

  @Test
  void aBranchIsDoneOnlyIfItsReadAndAllItsStepsAre() {
    Step unread =
        Step.branch(
            "unread",
            _ -> {
              throw new Problem(Reason.CLUSTER_UNREACHABLE, "No answer.");
            });
    Step read = Step.branch("read", steps -> steps.add(failing("inner")));

    assertThat(run(false, unread, creating("a").needs(unread), read, creating("b").needs(read)))
        .contains("unread Failed", "a Blocked", "inner Failed", "b Blocked");
    assertThat(happened).isEmpty();
  }

  @Test
  void aFailedWriteStopsTheChangesAfterIt() {
    var step =
        new Step(
            "pair",
            () ->
                Finding.needed(
                    Change.delete(
                        "old",
                        () -> {
                          throw new Problem(Reason.CLOUD_REJECTED, "No.");
                        }),
                    Change.create("new", List.of(), () -> happened.add("write new"))));

    assertThat(run(false, step)).containsExactly("pair Failed");
    assertThat(happened).containsExactly("own");
  }

  @Test
  void neitherAPlanNorAnUnexpectedErrorShowsASecret() {
    redactor.hide("hunter22");
    List<Result> results =
        StepRunner.rehearse(
            List.of(
                new Step(
                    "values",
                    () ->
                        Finding.needed(
                            Change.update(
                                "release",
                                List.of(FieldChange.set("password", "hunter22")),
                                () -> {}))),
                Step.check(
                    "broken",
                    () -> {
                      throw new IllegalStateException("hunter22");
                    })),
            redactor);

    assertThat(Verdict.of(results).reason()).isEqualTo(Reason.INTERNAL_ERROR);
    assertThat(Verdict.of(results) + " " + Verdict.plan(results))
        .contains("password")
        .doesNotContain("hunter22");
  }
}
