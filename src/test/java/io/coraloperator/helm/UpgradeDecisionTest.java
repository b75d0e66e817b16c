package io.coraloperator.helm;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.Api;
import io.coraloperator.api.cluster.CoralCluster;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpgradeDecisionTest {
  private static final Chart DECLARED =
      new Chart(
          "oci://charts.example.com",
          "agent",
          "2.0.0",
          Optional.empty(),
          "fleet",
          Optional.empty(),
          Optional::empty);

  private static CoralCluster owner(String request) {
    var owner = new CoralCluster();
    owner.setMetadata(
        new ObjectMetaBuilder()
            .withGeneration(1L)
            .addToAnnotations(Api.RECONCILE_AT, request)
            .build());
    return owner;
  }

  /** In words: who made it, the chart's version, its status, and Helm's description. */
  private static Revision revision(int number, String words) {
    String[] parts = (words.strip() + " ").split(" ", 4);
    var record =
        new SecretBuilder().withNewMetadata().withCreationTimestamp("2027-01-01T00:00:00Z");
    if (parts[0].equals("ours")) {
      for (String label :
          new ReleaseLabels(true, number, ReleaseLabels.attemptOf(owner("first")), "", "", "")
              .text(Map.of())
              .split(",", -1)) {
        record.addToLabels(
            StringUtils.substringBefore(label, "="), StringUtils.substringAfter(label, "="));
      }
    }
    return new Revision(
        new ReleaseName("default", "agent"),
        record.endMetadata().build(),
        new Revision.Stored(
            number,
            new Revision.Info(parts[2], parts[3], null),
            new Revision.StoredChart(new Revision.Metadata("agent", parts[1])),
            null,
            null,
            null,
            null),
        _ -> List.of());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      As declared                     | first | InSync     | theirs v2.0.0 deployed
      Another version                 | first | OutOfSync  | ours 1.0.0 deployed
      A helm at work                  | first | Locked     | theirs 2.0.0 pending-upgrade
      A failed upgrade goes back      | first | Failed     | ours 1.0.0 deployed; ours 2.0.0 failed is invalid
      Unless the failure may pass     | first | OutOfSync  | ours 1.0.0 deployed; ours 2.0.0 failed connection refused
      Or it was somebody else's       | first | OutOfSync  | ours 1.0.0 deployed; theirs 2.0.0 failed is invalid
      A failed install is tried again | first | OutOfSync  | ours 2.0.0 failed is invalid
      A rollback stands               | first | RolledBack | ours 1.0.0 superseded; ours 2.0.0 superseded; theirs 1.0.0 deployed Rollback to 1
      Until a reconcile is asked for  | again | OutOfSync  | ours 1.0.0 superseded; ours 2.0.0 superseded; theirs 1.0.0 deployed Rollback to 1
      Or another version is declared  | first | OutOfSync  | ours 1.0.0 superseded; ours 1.5.0 superseded; theirs 1.0.0 deployed Rollback to 1
      """)
  void namesTheState(String rule, String request, String expected, String revisions) {
    String[] each = revisions.split(";", -1);
    List<Revision> all =
        IntStream.range(0, each.length).mapToObj(n -> revision(n + 1, each[n])).toList();
    var history =
        new UpgradeDecision.Past() {
          @Override
          public Optional<Revision> lastRolledOutBefore(Revision revision) {
            return before(revision);
          }

          @Override
          public Optional<Revision> before(Revision revision) {
            return all.stream().filter(it -> it.number() == revision.number() - 1).findFirst();
          }

          @Override
          public Optional<Revision> lastGoodBefore(Revision revision) {
            return before(revision);
          }

          @Override
          public boolean isAccepted(Revision rollback) {
            return false;
          }
        };

    var decision =
        new UpgradeDecision(revision -> revision.hasVersionOf(DECLARED), owner(request), history);

    assertThat(decision.stateOf(all.getLast()).getClass().getSimpleName())
        .as(rule)
        .isEqualTo(expected);
  }
}
