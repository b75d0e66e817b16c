package io.coraloperator.bench;

import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.waves.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A large fleet with nothing to do. A smaller one gets a shorter interval, for as many checks a
 * second.
 */
class SettledFleetBench extends LightFleetBenchmark {
  private static final int FULL = 5000;
  private static final int SIZE = Integer.getInteger("fleet", FULL);
  private static final Duration INTERVAL =
      Duration.ofMinutes(10).multipliedBy(SIZE).dividedBy(FULL);

  @Test
  void oneIntervalAfterAnother() throws InterruptedException {
    var members = new ArrayList<Member>();
    while (members.size() < SIZE) {
      var batch = eks(Math.min(500, SIZE - members.size()));
      onboard(batch);
      members.addAll(batch);
      traffic.forget();
    }
    change(members, "{interval: %ds}".formatted(INTERVAL.toSeconds()), "Reconciled");
    var process = sandbox.operator().handle();
    var mark = traffic.mark();
    var start = Instant.now();
    var before = Usage.of(process);

    Thread.sleep(INTERVAL.multipliedBy(2));

    double cores = Usage.of(process).since(before).total() / INTERVAL.multipliedBy(2).toSeconds();
    var checks =
        traffic.since(mark, SettledFleetBench::marksCheck).stream()
            .collect(
                Collectors.groupingBy(
                    exchange -> exchange.call().scope(),
                    Collectors.mapping(Traffic.Exchange::time, Collectors.toList())));
    var end = Instant.now();
    long late =
        members.stream()
            .filter(member -> hasGap(start, checks.getOrDefault(scopeOf(member), List.of()), end))
            .count();
    double newcomer = onboard(eks(1));
    report(
        "%,d settled clusters, checked every %d s".formatted(SIZE, INTERVAL.toSeconds()),
        "512 MiB; 0.2 cores; no check late; a new cluster Ready in 3 s",
        "%.0f MiB; %.2f cores; %d late; Ready in %.1f s",
        Usage.mebibytes(process, "VmHWM"),
        cores,
        late,
        newcomer);
  }

  private static boolean hasGap(Instant start, List<Instant> checks, Instant end) {
    var times = Stream.of(List.of(start), checks, List.of(end)).flatMap(List::stream).toList();
    // The interval runs from the end of a check, which itself takes a moment.
    return IntStream.range(1, times.size())
        .anyMatch(
            next -> times.get(next).isAfter(times.get(next - 1).plus(INTERVAL).plusSeconds(1)));
  }
}
