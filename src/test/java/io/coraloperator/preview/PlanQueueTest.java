package io.coraloperator.preview;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanQueueTest {
  private final List<String> woken = new ArrayList<>();
  private final PlanQueue queue = new PlanQueue(plan -> woken.add(plan.uid));

  private List<PlanQueue.Entry> plansIn(String namespace, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            n ->
                queue.enter(
                    new ObjectMetaBuilder()
                        .withNamespace(namespace)
                        .withName("plan-" + n)
                        .withUid(namespace + n)
                        .build(),
                    Instant.EPOCH))
        .toList();
  }

  private List<String> atWork(List<PlanQueue.Entry> plans) {
    return plans.stream().filter(queue::mayWork).map(plan -> plan.uid).toList();
  }

  @Test
  void aFloodGetsTwoPlacesInItsNamespaceAndFourInAll() {
    var flood = plansIn("a", 12);
    var second = plansIn("b", 3);
    var third = plansIn("c", 1);

    assertThat(atWork(flood)).containsExactly("a0", "a1");
    assertThat(atWork(second)).containsExactly("b0", "b1");
    assertThat(atWork(third)).isEmpty();
    assertThat(flood)
        .filteredOn(plan -> plan.oneTooMany)
        .extracting(plan -> plan.uid)
        .containsExactly("a10", "a11");

    woken.clear();
    queue.finish(second.getFirst());

    assertThat(woken).containsExactly("b2");
  }
}
