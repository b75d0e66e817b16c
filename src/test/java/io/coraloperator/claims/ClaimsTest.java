package io.coraloperator.claims;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.ClaimRecord.State;
import io.coraloperator.claims.Claimant.Trait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimsTest {
  private static final Instant NOW = Instant.parse("2027-01-01T12:00:00Z");

  /**
   * A claimant in words: its namespace and name, then its state, traits, "id=", "uid=", "at=" for
   * its address, "age=" in minutes, "refused=" for how many minutes, and "release=".
   */
  private static Claimant claimant(String words) {
    List<String> parts = List.of(words.strip().split(" +", -1));
    String[] name = parts.getFirst().split("/", -1);
    Function<String, Optional<String>> value =
        key ->
            parts.stream()
                .filter(it -> it.startsWith(key + "="))
                .map(it -> it.substring(key.length() + 1))
                .findFirst();
    Function<String, Optional<Instant>> ago =
        key ->
            value.apply(key).map(minutes -> NOW.minus(Duration.ofMinutes(Long.parseLong(minutes))));
    Instant created = ago.apply("age").orElse(NOW);
    return new Claimant(
        name[0],
        name[1],
        created,
        new ClusterKey(value.apply("id"), value.apply("uid")),
        value.apply("at"),
        value.apply("release").orElse(""),
        Stream.of(State.values())
            .filter(it -> parts.contains(it.name()))
            .findFirst()
            .orElse(State.NONE),
        created,
        ago.apply("refused"),
        Stream.of(Trait.values())
            .filter(it -> parts.contains(it.name()))
            .collect(Collectors.toSet()));
  }

  private static Claims claims(String self, String other) {
    return new Claims(claimant(self), List.of(claimant(other)), NOW);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Another id is another cluster           | a/x id=1 uid=u REQUESTED | b/y id=2 uid=u HELD                     | Granted
      One address is not one cluster          | a/x uid=u at=p REQUESTED | a/y uid=v at=p HELD                     | Granted
      Two addresses can be one cluster        | a/x uid=u at=p           | a/y uid=u at=q HELD                     | Denied
      One with no id is matched by the UID    | a/x uid=u                | b/y id=1 uid=u HELD                     | Denied
      A holder of 0.1.0 has only its address  | a/x uid=u at=p           | a/y at=p HELD                           | Denied
      A request comes before the claim        | a/x id=1                 | b/y id=2 HELD                           | Request
      A finalizer proves nothing              | a/x id=1 REQUESTED       | b/y id=1 FINALIZER age=9                | Granted
      Age without access counts for nothing   | a/x id=1 REQUESTED       | a/y id=1 age=9                          | Granted
      The older of two requests goes first    | a/x id=1 REQUESTED       | b/y id=1 REQUESTED age=9                | Wait
      The older waits for the other to yield  | a/x id=1 REQUESTED age=9 | b/y id=1 REQUESTED                      | Wait
      A frozen one is not waited for          | a/x id=1 REQUESTED       | b/y id=1 STANDBY FROZEN age=9           | Granted
      An older one never displaces a holder   | a/x id=1 age=9           | b/y id=1 HELD                           | Denied
      Of two holders the later yields         | a/x id=1 HELD            | b/y id=1 HELD age=9                     | Denied
      Of two holders the earlier stays        | a/x id=1 HELD age=9      | b/y id=1 HELD                           | Granted
      A lost status is waited for             | a/x id=1                 | b/y id=1 UNSEEN FINALIZER age=9         | Wait
      So is one that could not ask yet        | a/x id=1                 | b/y id=1 UNPROVEN FINALIZER             | Wait
      Unless a stranger has suspended it      | a/x id=1 REQUESTED       | b/y id=1 UNPROVEN FINALIZER FROZEN      | Granted
      Or it may be on any cluster             | a/x id=1 REQUESTED       | a/y UNPROVEN FINALIZER                  | Granted
      Refusals for under an hour cost nothing | a/x id=1                 | b/y id=1 HELD refused=59                | Denied
      An hour of refusals does                | a/x id=1 REQUESTED       | b/y id=1 HELD refused=60                | Granted
      But not to a stranger with no id        | a/x uid=u REQUESTED      | b/y uid=u HELD refused=60               | Denied
      A lapsed holder alone keeps its claim   | a/x id=1 HELD refused=90 | b/y id=1                                | Granted
      An offer is taken                       | a/x id=1 REQUESTED       | b/y id=1 OFFERED LEAVING                | Granted
      But not by a stranger with no id        | a/x uid=u REQUESTED      | b/y uid=u OFFERED LEAVING               | Denied
      Nor by one that lacks the cloud         | a/x uid=u REQUESTED      | a/y id=1 uid=u OFFERED USES_CLOUD       | Denied
      """)
  void decides(String rule, String self, String other, String expected) {
    assertThat(claims(self, other).decide().getClass().getSimpleName())
        .as(rule)
        .isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      An able neighbour                     | a/y id=1 uid=u STANDBY           | Offer      | Offer
      An able stranger with the id          | b/y id=1 uid=u STANDBY           | Offer      | Offer
      An able neighbour with no id          | a/y uid=u STANDBY                | Offer      | Offer
      An able stranger with no id           | b/y uid=u STANDBY                | Obstructed | Vacant
      A neighbour that cannot act           | a/y id=1                         | Obstructed | Vacant
      A neighbour in Plan mode              | a/y id=1 uid=u FROZEN            | Obstructed | Vacant
      A newer neighbour that reaches none   | a/y                              | Obstructed | Vacant
      An older neighbour that reaches none  | a/y age=99                       | Vacant     | Vacant
      A stranger that cannot act            | b/y id=1 uid=u FINALIZER         | Vacant     | Vacant
      A stranger in Plan mode               | b/y id=1 uid=u STANDBY FROZEN    | Vacant     | Vacant
      One that does not answer the offer    | b/y id=1 uid=u STANDBY SILENT    | Obstructed | Vacant
      One before its first reconcile             | a/y id=1 UNSEEN                  | Undecided  | Undecided
      One that is leaving too               | a/y id=1 uid=u STANDBY LEAVING   | Vacant     | Vacant
      One that names another release        | a/y id=1 uid=u STANDBY release=r | Vacant     | Vacant
      One on another cluster                | a/y id=2 uid=v STANDBY           | Vacant     | Vacant
      One that held the claim first         | b/y id=1 uid=u HELD age=99       | HandedOver | HandedOver
      """)
  void findsTheSuccessorOfAHolder(String rule, String other, String unconfirmed, String confirmed) {
    Claims claims = claims("a/x id=1 uid=u HELD FINALIZER LEAVING age=9", other);
    assertThat(
            Stream.of(false, true).map(it -> claims.succession(it, NOW).getClass().getSimpleName()))
        .as(rule)
        .containsExactly(unconfirmed, confirmed);
  }

  @Test
  void aStrangerIsNamedOnlyToOneThatSurelyReachesItsCluster() {
    Claimant holder = claimant("a/x id=1 uid=u at=p HELD");
    assertThat(
            Stream.of("a/y uid=u at=q", "b/y id=1 at=q", "b/y uid=u at=p", "b/y uid=u at=q")
                .map(it -> claimant(it).mayName(holder)))
        .containsExactly(true, true, true, false);
  }

  @Test
  void aBurstIsTwoClustersWithinTenMinutes() {
    var first = new AskedRemoval(claimant("a/x id=1 uid=u").cluster(), NOW);
    assertThat(
            Stream.of("a/y id=2 age=10", "a/y id=2 age=11", "a/y uid=u", "a/y uid=v")
                .map(ClaimsTest::claimant)
                .map(it -> first.burstsWith(new AskedRemoval(it.cluster(), it.created()))))
        .containsExactly(true, false, false, true);
  }
}
