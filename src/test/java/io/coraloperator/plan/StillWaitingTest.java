package io.coraloperator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class StillWaitingTest {
  private final AtomicInteger reads = new AtomicInteger();
  private final Lazy<String> role =
      new Lazy<>(
          () -> {
            reads.incrementAndGet();
            throw new StillWaiting("Not yet.");
          });

  private static List<Result> planAfter(Step first) {
    var create = Change.create("Policy", List.of(), () -> {});
    return StepRunner.rehearse(
        List.of(first, new Step("the policy", () -> Finding.needed(create)).needs(first)),
        new Redactor());
  }

  @Test
  void aPlanGoesPastAWaitThatIsReturnedButNotOneThatIsThrown() {
    assertThat(planAfter(new Step("the role", () -> Finding.waiting("Not yet."))))
        .hasExactlyElementsOfTypes(Result.Waiting.class, Result.Planned.class);

    var results = planAfter(Step.check("the role", role::get));
    assertThat(results).hasExactlyElementsOfTypes(Result.Waiting.class, Result.Blocked.class);
    assertThat(Verdict.of(results)).isEqualTo(new Verdict(Reason.PROGRESSING, "Not yet."));
  }

  @Test
  void aWaitIsNoAbsenceAndIsMetOnce() {
    assertThat(List.of(Read.of(role), Read.of(role))).hasOnlyElementsOfType(Read.Failed.class);
    assertThat(reads).hasValue(1);
  }
}
