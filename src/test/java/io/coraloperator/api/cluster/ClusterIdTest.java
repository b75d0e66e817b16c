package io.coraloperator.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ClusterIdTest {
  private static Arbitrary<String> names(int longest) {
    return Arbitraries.strings()
        .alpha()
        .numeric()
        .withChars("-_")
        .ofMaxLength(longest - 2)
        .map(middle -> "c" + middle + "1");
  }

  @Provide
  Arbitrary<ClusterId> eks() {
    return Combinators.combine(
            Arbitraries.of("aws", "aws-cn", "aws-us-gov", "aws-iso-b"),
            Arbitraries.of("eu-west-1", "us-gov-east-1"),
            Arbitraries.strings().numeric().ofLength(12),
            names(100))
        .as(ClusterId.Eks::new);
  }

  @Provide
  Arbitrary<ClusterId> aks() {
    return Combinators.combine(
            Arbitraries.longs().map(bits -> new UUID(bits, ~bits).toString()),
            names(80).map(group -> "(é)." + group),
            names(63))
        .as(ClusterId.Aks::new);
  }

  @Provide
  Arbitrary<ClusterId> oke() {
    return Combinators.combine(
            Arbitraries.of("oc1", "oc19"),
            Arbitraries.of("iad", "eu-frankfurt-1"),
            Arbitraries.strings().withCharRange('a', 'z').numeric().ofMinLength(1).ofMaxLength(128))
        .as(
            (realm, region, id) ->
                new ClusterId.Oke(
                    String.join(".", "ocid1.cluster", realm, region, id), realm, region));
  }

  @Property(seed = "4", tries = 200)
  void anOcidReadsBackInAnyLetterCaseAndWithNothingAfterIt(@ForAll("oke") ClusterId id) {
    assertThat(ClusterId.parse(id.toString().toUpperCase(Locale.ROOT) + "\r\n")).isEqualTo(id);
    assertThatThrownBy(() -> ClusterId.parse(id + "/nodePools"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Property(seed = "1", tries = 200)
  void anArnReadsBackWithATrailingNewline(@ForAll("eks") ClusterId id) {
    assertThat(ClusterId.parse(id + "\r\n")).isEqualTo(id);
  }

  @Property(seed = "2", tries = 200)
  void anAzureIdIsTheSameClusterInAnyLetterCase(@ForAll("aks") ClusterId id) {
    assertThat(ClusterId.parse(id + "/")).isEqualTo(id);
    assertThat(ClusterId.parse(id.toString().toUpperCase(Locale.ROOT)).key()).isEqualTo(id.key());
  }

  @Property(seed = "3", tries = 200)
  void nothingMayFollowTheName(@ForAll("aks") ClusterId azure, @ForAll("eks") ClusterId aws) {
    for (var suffix : List.of("/agentPools/x", "?api-version=1", "/../other", "*", "\"")) {
      assertThatThrownBy(() -> ClusterId.parse(azure + suffix))
          .isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> ClusterId.parse(aws + suffix))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }
}
