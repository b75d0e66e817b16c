package io.coraloperator.operator.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ShardTest {
  private static final Shard EU = new Shard("region in (eu, uk),!old", Set.of("fleet", "ops"));

  @Test
  void aShardCountsThroughARestartButNotOnceItIsGone() {
    assertThat(shardOf("any-name", EU.holderIdentity("pod"), 9)).contains(EU);
    assertThat(shardOf("coral-operator-eu", EU.holderIdentity("pod"), 11)).isEmpty();
  }

  @Test
  void anOperatorThatDoesNotSayWhatItSelectsMayRunAnyCluster() {
    var everything = new Shard("", Set.of());

    assertThat(shardOf("coral-operator-eu", "pod-of-an-older-version", 0)).contains(everything);
    assertThat(shardOf("coral-operator", "", 0)).contains(everything);
    assertThat(shardOf("kube-scheduler", "node", 0)).isEmpty();
  }

  private static Optional<Shard> shardOf(String name, String holder, int minutesAgo) {
    var now = ZonedDateTime.now(ZoneOffset.UTC);
    var lease =
        new LeaseBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .withNewSpec()
            .withHolderIdentity(holder)
            .withRenewTime(now.minusMinutes(minutesAgo))
            .endSpec();
    return Shard.of(lease.build(), now.toInstant());
  }
}
