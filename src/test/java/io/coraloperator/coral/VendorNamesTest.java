package io.coraloperator.coral;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.ClusterTag;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class VendorNamesTest {
  @Provide
  Arbitrary<String> clusters() {
    return Arbitraries.strings().alpha().numeric().withChars("-_").ofMinLength(1).ofMaxLength(160);
  }

  @Property(seed = "7", tries = 300)
  void aNameFitsItsLimitAndIsShortenedOnlyWhenItMustBe(
      @ForAll("clusters") String cluster, @ForAll @IntRange(min = 64, max = 128) int limit) {
    String whole = "zoorik-agent-" + cluster;
    String name = VendorNames.identity(cluster, limit);
    if (whole.length() <= limit) {
      assertThat(name).isEqualTo(whole);
    } else {
      assertThat(name)
          .hasSize(limit)
          .startsWith(whole.substring(0, limit - 9))
          .matches(".*-[0-9a-f]{8}");
    }
  }

  @Property(seed = "7", tries = 300)
  void clustersThatDifferOnlyPastTheLimitKeepDistinctNames(@ForAll("clusters") String ending) {
    String common = "c".repeat(130);
    assertThat(VendorNames.identity(common + ending, 128))
        .isNotEqualTo(VendorNames.identity(common, 128));
  }

  @Example
  void shortensAsTheVendorDoes() {
    assertThat(VendorNames.identity("a".repeat(116), 128))
        .isEqualTo("zoorik-agent-" + "a".repeat(106) + "-9caaa833");
    assertThat(VendorNames.identity("A".repeat(52), 64))
        .isEqualTo("zoorik-agent-" + "A".repeat(42) + "-3e1ae211");
  }

  @Example
  void anIdTooLongForATagBecomesAHashOfItsLowerCase() {
    var subscription = "00000000-0000-0000-0000-000000000001";
    var upper = new ClusterId.Aks(subscription, "G".repeat(90), "C".repeat(63));
    var lower = new ClusterId.Aks(subscription, "g".repeat(90), "c".repeat(63));
    assertThat(ClusterTag.of(upper)).matches("sha256:[0-9a-f]{64}").isEqualTo(ClusterTag.of(lower));
  }
}
