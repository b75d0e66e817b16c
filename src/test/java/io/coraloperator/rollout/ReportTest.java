package io.coraloperator.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.waves.Decision;
import io.coraloperator.waves.Member;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void statusStaysSmallAtFiveThousandMembersThatAllDiffer() {
    var now = Instant.parse("2027-01-04T12:00:00Z");
    var rollout = new CoralRollout();
    rollout.setMetadata(new ObjectMetaBuilder().withName("fleet").withNamespace("fleet").build());
    rollout.setSpec(
        new RolloutSpec(
            "0s",
            false,
            IntStream.range(0, 4)
                .mapToObj(
                    n ->
                        new Wave(
                            "wave-" + n, null, "0s", null, null, Wave.Approval.AUTOMATIC, null))
                .toList()));
    var members =
        IntStream.range(0, 5000)
            .mapToObj(
                n -> {
                  var state = n % 7 == 0 && n % 2 == 0 ? State.STARTED : State.WAITING;
                  var change =
                      new RolloutRecord.Change(
                          "%08x".formatted(n),
                          "values.a",
                          "wave-" + n / 1250,
                          now.toString(),
                          "",
                          true,
                          false,
                          false,
                          null,
                          null);
                  var record =
                      new RolloutRecord(
                          "fleet",
                          state,
                          new RolloutRecord.Inputs(
                              1, null, Digests.of(Map.of("a", "" + n)).toString(), null),
                          null,
                          change,
                          n % 7 == 0 ? Health.UNHEALTHY : Health.HEALTHY,
                          now.toString(),
                          null,
                          null);
                  return new Member(
                      "uid-" + n,
                      "CoralCluster c" + n,
                      "c" + n,
                      n % 2 == 0 ? "agent" : "pools",
                      change.wave(),
                      n % 11 == 0,
                      true,
                      Optional.of(record),
                      "Cause: " + "x".repeat(4000));
                })
            .toList();

    var report =
        new Report(
            rollout,
            Decision.of(
                new Decision.Rules(rollout.getSpec(), Set.of(), Set.of(), Set.of()), members, now));

    var status = report.status(new CommonStatus(1L, List.of(), null, null));
    assertThat(status.admitted()).hasSize(200);
    assertThat(status.failed()).isEqualTo(325);
    assertThat(Json.tree(status).toString()).hasSizeLessThan(32 << 10);
    assertThat(report.verdict().message())
        .contains("halted in the wave wave-0", "CoralCluster c0")
        .hasSizeLessThan(2000);
  }
}
