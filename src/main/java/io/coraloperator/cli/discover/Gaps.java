package io.coraloperator.cli.discover;

import io.coraloperator.plan.Interruption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;

/** What could not be read or expressed. Any thread may add to it. */
final class Gaps {
  private final Set<String> all = new ConcurrentSkipListSet<>();

  void add(String where, String what) {
    all.add(where + ": " + what);
  }

  /** Empty if the read fails, which is then a gap. */
  <T> Optional<T> read(String where, String what, Supplier<T> read) {
    try {
      return Optional.of(Patiently.get(read));
    } catch (Interruption failure) {
      add(where, "could not read %s. %s".formatted(what, failure.getMessage()));
      return Optional.empty();
    }
  }

  boolean concern(String where) {
    return all.stream().anyMatch(gap -> gap.startsWith(where + ": "));
  }

  List<String> list() {
    return List.copyOf(all);
  }
}
