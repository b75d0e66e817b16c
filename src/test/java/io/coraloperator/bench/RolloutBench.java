package io.coraloperator.bench;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An upgrade of a fleet of light clusters, with and without a rollout. */
class RolloutBench extends LightFleetBenchmark {
  private static final int SIZE = Integer.getInteger("fleet", 200);
  private static final int WAVES = 4;
  private static final int SETTLE_SECONDS = 30;

  @Test
  void fourWavesBesideAnUngatedUpgrade() {
    var members = eks(SIZE);
    onboard(members);
    double ungated = change(members, "{agent: {chart: {version: 1.1.0}}}", "Reconciled");

    applyCoral(
        "CoralRollout",
        "fleet",
        "settle: %ds, waves: %s"
            .formatted(
                SETTLE_SECONDS,
                IntStream.range(0, WAVES)
                    .mapToObj("{name: w%1$d, selector: {matchLabels: {wave: w%1$d}}}"::formatted)
                    .toList()));
    for (int wave = 0; wave < WAVES; wave++) {
      patch(
          members.subList(wave * SIZE / WAVES, (wave + 1) * SIZE / WAVES),
          "metadata: {labels: {wave: w%d}}".formatted(wave));
    }
    change(members, "{rolloutRef: {name: fleet}}", "Reconciled");

    int runs = operator().helmRuns().size();
    double gated =
        change(members, "{agent: {chart: {version: 1.0.0}}}", "Reconciled") - SETTLE_SECONDS;
    report(
        "An upgrade of %d clusters in four waves, less the settle time".formatted(SIZE),
        "1.2x an ungated one",
        "%.0f s; ungated %.0f s; %.2fx; %d helm processes",
        gated,
        ungated,
        gated / ungated,
        operator().helmRuns().size() - runs);
  }
}
