package io.coraloperator.rollout;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.rollout.RolloutStatus;
import io.coraloperator.api.rollout.RolloutStatus.State;
import io.coraloperator.api.rollout.RolloutStatus.WaveStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events that lead from one status of a rollout to the next. */
final class Story {
  record News(boolean warning, String reason, String message) {}

  private Story() {}

  static List<News> between(RolloutStatus before, RolloutStatus after) {
    List<News> news = new ArrayList<>();
    for (RolloutStatus.Subject subject :
        requireNonNullElse(after.subjects(), List.<RolloutStatus.Subject>of())) {
      for (WaveStatus wave : subject.waves()) {
        before.subject(subject.name()).stream()
            .flatMap(earlier -> earlier.waves().stream())
            .filter(earlier -> earlier.name().equals(wave.name()))
            .findFirst()
            .ifPresent(earlier -> tell(subject.name(), earlier, wave, news));
      }
    }
    return news;
  }

  private static void tell(String subject, WaveStatus before, WaveStatus after, List<News> news) {
    String wave = "The wave %s of the %s".formatted(after.name(), subject);
    if (after.failed() > before.failed()) {
      news.add(
          new News(true, "MemberFailed", wave + " has a failure. " + list(after.failedMembers())));
    }
    if (before.state() == after.state() || before.state() == State.EMPTY) {
      return;
    }

    String skipped = after.skipped() == 0 ? "" : " Skipped: " + list(after.skippedMembers());
    switch (after.state()) {
      case RUNNING -> news.add(new News(false, "WaveStarted", wave + " has started." + skipped));
      case SOAKING ->
          news.add(new News(false, "WaveSoaking", wave + " is healthy on its change, and soaks."));
      case DONE ->
          news.add(new News(false, "WaveFinished", wave + " has no change left." + skipped));
      case EMPTY, WAITING, HALTED -> {}
    }
  }

  private static String list(@Nullable List<String> members) {
    return members == null ? "" : String.join("; ", members);
  }
}
