package io.coraloperator.helm.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnreadyPodTest {
  private static final Instant CREATED = Instant.parse("2027-01-01T12:00:00Z");

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    One crash after a long life      | CrashLoopBackOff  | 1 | 20 | 21 | false
    Crashing for over two minutes    | CrashLoopBackOff  | 2 | 20 | 23 | true
    Ready for a moment at each start | CrashLoopBackOff  | 5 | 4  | 4  | true
    A slow start                     | ContainerCreating | 0 | 0  | 9  | false
    No start                         | ContainerCreating | 0 | 0  | 11 | true
    """)
  void isOverdueOnlyAfterItsTime(
      String rule, String reason, int restarts, int unreadyAtMinute, int minute, boolean overdue) {
    var json =
        KubeObject.documents(
                "{metadata: {creationTimestamp: '%s'}, status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '%s'}], containerStatuses: [{restartCount: %d, state: {waiting: {reason: %s}}}]}}"
                    .formatted(
                        CREATED, CREATED.plusSeconds(60L * unreadyAtMinute), restarts, reason))
            .getFirst();

    assertThat(
            new UnreadyPod(new ApiObject(Kind.POD, "", (ObjectNode) json))
                .isOverdue(CREATED, CREATED.plusSeconds(60L * minute)))
        .as(rule)
        .isEqualTo(overdue);
  }
}
