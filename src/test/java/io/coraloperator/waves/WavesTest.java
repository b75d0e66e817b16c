package io.coraloperator.waves;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.plan.Problem;
import io.coraloperator.waves.Model.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule of a rollout, and each way in which other tools' waves are known to go wrong. */
class WavesTest {
  private static final String VERSION = Digests.VERSION;

  private Model fleet;
  private Resource staging;
  private Resource prod;

  @BeforeEach
  void twoWaves() {
    twoWaves("soak: 20m", "");
  }

  private void twoWaves(String ofStaging, String ofProd) {
    fleet = new Model("staging, " + ofStaging, "prod, " + ofProd);
    staging = fleet.add("staging");
    prod = fleet.add("prod");
    fleet.settled();
  }

  @Test
  void aChangeSettlesAndSoaksWhateverHealthCameBefore() {
    fleet.commit(VERSION, "2");
    fleet.tick();
    fleet.tick();
    assertThat(staging.version()).isEqualTo("1");

    fleet.minutes(19);
    assertThat(List.of(staging.version(), prod.version())).containsExactly("2", "1");
    fleet.minutes(4);
    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void aHealthyStatusOfAnOlderSpecProvesNothing() {
    prod.declare("replicas", "2");
    fleet.minutes(9);
    staging.declare("replicas", "2");
    fleet.now = fleet.now.plus(Duration.ofHours(1));

    fleet.decide(fleet.members());

    assertThat(prod.hold().message()).contains(staging.cluster, "has not finished");
  }

  @Test
  void aVersionThatCameToProductionFirstWaitsForStagingOrForApproval() {
    prod.declare(VERSION, "2");
    fleet.minutes(120);
    assertThat(prod.hold().message()).contains("No member of the wave staging has run 2");

    fleet.approvals = Set.of("prod/" + prod.change());
    fleet.minutes(1);
    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void productionMayFollowAVersionThatStagingHasSinceLeft() {
    staging.declare(VERSION, "2");
    fleet.minutes(25);
    staging.declare(VERSION, "3");
    fleet.minutes(25);

    prod.declare(VERSION, "2");
    fleet.minutes(2);

    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void anotherChangeThatNoEarlierMemberSharesWaitsTenMinutes() {
    prod.declare("replicas", "9");
    fleet.minutes(9);
    assertThat(prod.running).doesNotContainKey("replicas");
    fleet.minutes(2);
    assertThat(prod.running).containsEntry("replicas", "9");
  }

  @Test
  void everyEarlierWaveHasToHaveHadTheChange() {
    fleet = new Model("staging,", "canary,");
    staging = fleet.add("staging");
    fleet.add("canary");
    prod = fleet.add("unlabelled");
    fleet.settled();

    List.of(staging, prod).forEach(resource -> resource.declare(VERSION, "2"));
    fleet.minutes(60);

    assertThat(prod.hold().message()).contains("wave canary");
  }

  @Test
  void otherEditsResetNothing() {
    fleet.commit(VERSION, "2");
    fleet.minutes(15);
    fleet.resources.forEach(resource -> resource.generation++);
    fleet.minutes(8);
    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void oneFailureHaltsByDefaultAndAFixGoesThroughTheWaves() {
    fleet.commit(VERSION, "bad");
    fleet.minutes(120);
    assertThat(fleet.isHalted()).isTrue();
    assertThat(prod.hold().kind()).isEqualTo(Hold.Kind.HALT);

    fleet.commit(VERSION, "3");
    fleet.minutes(10);
    assertThat(List.of(staging.version(), prod.version())).containsExactly("3", "1");
    fleet.minutes(15);
    assertThat(prod.version()).isEqualTo("3");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUSY", "UNHEALTHY"})
  void turningUnhealthyInTheSoakHaltsUntilRecoveryAndThenSoaksAnew(Health trouble) {
    fleet.commit(VERSION, "2");
    fleet.minutes(15);
    staging.trouble = Optional.of(trouble);
    fleet.minutes(30);
    assertThat(fleet.isHalted()).isTrue();

    staging.trouble = Optional.empty();
    fleet.minutes(19);
    assertThat(prod.version()).isEqualTo("1");
    fleet.minutes(3);
    assertThat(prod.version()).isEqualTo("2");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNREACHABLE", "RETRYING"})
  void aMemberThatGetsNowhereAfterStartingFailsAfterHalfAnHour(Health trouble) {
    staging.slowness = 10;
    fleet.commit(VERSION, "2");
    fleet.minutes(2);
    staging.trouble = Optional.of(trouble);
    fleet.minutes(29);
    assertThat(fleet.isHalted()).isFalse();
    fleet.minutes(2);
    assertThat(fleet.isHalted()).isTrue();
  }

  @Test
  void aFightWithAnotherManagerIsNoFailure() {
    fleet.commit(VERSION, "2");
    fleet.minutes(2);
    staging.trouble = Optional.of(Health.CONTESTED);
    fleet.minutes(60);
    assertThat(fleet.isHalted()).isFalse();
  }

  @Test
  void suspendedUnreachableAndBrokenMembersHoldNoPlaceAndCatchUp() {
    twoWaves("maxConcurrent: 1", "");
    var absent = fleet.add("staging", 3);
    fleet.settled();
    absent.get(0).suspended = true;
    absent.get(1).trouble = Optional.of(Health.UNREACHABLE);
    absent.get(2).trouble = Optional.of(Health.UNHEALTHY);

    fleet.commit(VERSION, "2");
    fleet.minutes(5);
    assertThat(prod.version()).isEqualTo("2");
    assertThat(fleet.decision.subjects().get("agent").getFirst().in(Member.Standing.SKIPPED))
        .hasSize(3);

    absent.forEach(
        resource -> {
          resource.suspended = false;
          resource.trouble = Optional.empty();
        });
    fleet.minutes(5);
    assertThat(absent).allMatch(resource -> resource.version().equals("2"));
  }

  @Test
  void aWaveThatMatchesNobodyOrVerifiedNobodyNeedsApproval() {
    staging.trouble = Optional.of(Health.UNREACHABLE);
    fleet.commit(VERSION, "2");
    fleet.minutes(60);
    assertThat(prod.hold())
        .isEqualTo(
            new Hold(Hold.Kind.APPROVAL, "No member of the wave staging could be verified."));

    fleet.resources.remove(staging);
    fleet.minutes(1);
    assertThat(prod.hold().message()).contains("matches no cluster");

    fleet.approvals = Set.of("staging/" + prod.change());
    fleet.minutes(1);
    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void eachSubjectMovesOnItsOwnAndAWaveWithoutItPasses() {
    var dns = fleet.add("prod", prod.cluster, "add-on external-dns");
    fleet.settled();
    List.of(staging, prod).forEach(resource -> resource.declare(VERSION, "bad"));
    fleet.minutes(5);

    dns.declare(VERSION, "2");
    fleet.minutes(2);

    assertThat(List.of(prod.version(), dns.version())).containsExactly("1", "2");
  }

  @ParameterizedTest
  @CsvSource({"10%, 2", "3, 3", "100%, 11"})
  void noMoreStartThanTheLimitWhichRoundsUp(String limit, int places) {
    twoWaves("", "maxConcurrent: " + limit);
    fleet.add("prod", 10);
    fleet.settled().resources.stream().skip(1).forEach(resource -> resource.slowness = 1000);

    fleet.commit(VERSION, "2");
    fleet.minutes(10);

    assertThat(fleet.resources.stream().skip(1))
        .filteredOn(resource -> resource.version().equals("2"))
        .hasSize(places);
  }

  @Test
  void failuresWithinTheBudgetAreTolerated() {
    twoWaves("maxFailures: 1, maxConcurrent: 1", "");
    var others = fleet.add("staging", 2);
    fleet.settled().commit(VERSION, "2");
    others.getFirst().declare("local", "bad");
    fleet.minutes(10);
    assertThat(prod.version()).isEqualTo("2");

    others.getLast().declare("local", "bad");
    fleet.minutes(3);
    assertThat(fleet.isHalted()).isTrue();
  }

  @Test
  void aRevertNeedsNoWaveEvenWhereTheChangeHadSucceeded() {
    twoWaves("soak: 5m", "approval: Manual");
    fleet.commit(VERSION, "2");
    fleet.minutes(30);
    assertThat(staging.state()).isEqualTo(State.DONE);
    fleet.spec = new RolloutSpec("1h", true, fleet.spec.waves());

    fleet.commit(VERSION, "1");
    fleet.minutes(1);
    assertThat(staging.version()).isEqualTo("1");

    fleet.commit(VERSION, "2");
    fleet.minutes(30);
    assertThat(staging.version()).as("going forward again is a new change").isEqualTo("1");
  }

  @Test
  void goingBackFromAFinishedChangeIsAChangeLikeAnyOther() {
    fleet.commit(VERSION, "2");
    fleet.minutes(30);
    fleet.commit(VERSION, "1");
    fleet.minutes(10);
    assertThat(List.of(staging.version(), prod.version())).containsExactly("1", "2");
  }

  @Test
  void aWaitingChangeKeepsItsWaveWhenLabelsChange() {
    fleet.commit(VERSION, "2");
    fleet.tick();
    prod.env = "staging";
    prod.declare("replicas", "2");
    fleet.minutes(10);
    assertThat(prod.version()).isEqualTo("1");
  }

  @Test
  void anApprovalIsForOneChangeAndOneWave() {
    twoWaves("", "approval: Manual");
    fleet.commit(VERSION, "2");
    fleet.minutes(5);
    fleet.approvals = Set.of("staging/" + prod.change(), prod.change());
    fleet.minutes(5);
    assertThat(prod.version()).isEqualTo("1");

    fleet.approvals = Set.of("prod/" + prod.change());
    fleet.minutes(1);
    fleet.commit(VERSION, "3");
    fleet.minutes(30);
    assertThat(List.of(staging.version(), prod.version())).containsExactly("3", "2");
  }

  @Test
  void aSuspensionPausesAndNothingIsLost() {
    fleet.commit(VERSION, "2");
    fleet.minutes(15);
    fleet.spec = new RolloutSpec("30s", true, fleet.spec.waves());
    fleet.minutes(60);
    assertThat(prod.hold().kind()).isEqualTo(Hold.Kind.SUSPENSION);

    fleet.spec = new RolloutSpec("30s", false, fleet.spec.waves());
    fleet.minutes(1);
    assertThat(prod.version()).isEqualTo("2");
  }

  @Test
  void aWindowOpensInItsOwnZoneAndClosesAgain() {
    twoWaves("", "window: {schedule: '0 2 * * mon-thu', duration: 4h, timeZone: europe/berlin}");
    fleet.now = Instant.parse("2027-01-14T05:00:00Z");
    fleet.commit(VERSION, "2");
    fleet.minutes(5);
    assertThat(prod.hold().message()).contains("opens at 2027-01-18T01:00:00Z");
    assertThat(fleet.decision.next()).contains(Instant.parse("2027-01-18T01:00:00Z"));

    fleet.now = Instant.parse("2027-01-18T04:58:00Z");
    fleet.minutes(1);
    assertThat(prod.version()).isEqualTo("2");
  }

  @ParameterizedTest
  @CsvSource({
    "0 25 * * *, UTC, malformed schedule",
    "0 2 30 2 *, UTC, never comes",
    "0 2 * * *, Berlin, unknown time zone"
  })
  void aWindowThatCannotOpenIsRefused(String schedule, String zone, String message) {
    assertThatThrownBy(
            () ->
                twoWaves(
                    "",
                    "window: {schedule: '%s', duration: 1h, timeZone: %s}"
                        .formatted(schedule, zone)))
        .isInstanceOf(Problem.class)
        .hasMessageContaining("prod")
        .hasMessageContaining(message);
  }

  @Test
  void renamingAWaveKeepsItsGates() {
    twoWaves("", "approval: Manual");
    fleet.commit(VERSION, "2");
    fleet.minutes(5);

    var old = fleet.spec.waves().getLast();
    fleet.spec =
        new RolloutSpec(
            "30s",
            false,
            List.of(
                fleet.spec.waves().getFirst(),
                new Wave("production", old.selector(), "0s", null, null, old.approval(), null)));
    fleet.minutes(30);

    assertThat(prod.hold().message()).isEqualTo("The wave production needs approval.");
  }

  @Test
  void deletingWhatAMemberRunsMakesNoFirstInstallOfItsChange() {
    fleet.commit(VERSION, "2");
    prod.installed = false;
    fleet.minutes(10);
    assertThat(prod.state()).isEqualTo(State.WAITING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "3"})
  void aRevertOrAFixThatReachesTheFailedMemberFirstReleasesNobody(String version) {
    twoWaves("", "maxConcurrent: 1");
    var next = fleet.add("prod");
    fleet.settled().commit(VERSION, "2");
    prod.slowness = 1000;
    fleet.minutes(3);
    prod.trouble = Optional.of(Health.UNHEALTHY);
    fleet.minutes(3);

    prod.declare(VERSION, version);
    prod.slowness = 1;
    prod.busyFor = 0;
    prod.trouble = Optional.empty();
    fleet.minutes(9);

    assertThat(next.version()).isEqualTo("1");
  }

  @Test
  void aRevertInTwoPartsOrOfTwoChangesNeedsNoWave() {
    twoWaves("soak: 5m", "approval: Manual");
    fleet.resources.forEach(resource -> resource.declare(Map.of(VERSION, "2", "replicas", "2")));
    fleet.minutes(10);
    fleet.commit(VERSION, "3");
    fleet.minutes(120);
    fleet.spec = new RolloutSpec("1h", false, fleet.spec.waves());

    fleet.commit("replicas", "");
    fleet.tick();
    fleet.commit(VERSION, "1");
    fleet.minutes(1);

    assertThat(staging.running).isEqualTo(Map.of(VERSION, "1"));
  }

  @Test
  void aSuspendedMembersFailureHaltsOnlyUntilTheChangeIsGone() {
    var other = fleet.add("staging");
    fleet.settled().commit(VERSION, "2");
    fleet.minutes(3);
    staging.trouble = Optional.of(Health.UNHEALTHY);
    fleet.tick();
    staging.suspended = true;
    fleet.minutes(30);
    assertThat(fleet.isHalted()).isTrue();

    fleet.commit(VERSION, "3");
    fleet.minutes(30);
    assertThat(List.of(other.version(), prod.version())).containsOnly("3");
  }

  @Test
  void anApprovalDoesNotComeBackWithARevertedChange() {
    twoWaves("", "approval: Manual");
    fleet.commit(VERSION, "bad");
    fleet.minutes(5);
    var first = prod.change();
    fleet.commit(VERSION, "1");
    fleet.minutes(120);

    fleet.commit(VERSION, "bad");
    fleet.tick();

    assertThat(prod.change()).isNotEqualTo(first).isEqualTo(staging.change());
  }

  @Test
  void aMemberThatDiesJustBeforeItsTurnIsSkipped() {
    fleet.commit(VERSION, "2");
    while (fleet.admitted.isEmpty()) {
      fleet.tick();
    }
    staging.trouble = Optional.of(Health.UNREACHABLE);
    fleet.minutes(60);

    assertThat(staging.asMember().standing(fleet.now)).isEqualTo(Member.Standing.SKIPPED);
  }
}
