package io.coraloperator.waves;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;

/** When a wave's window is open. */
public final class Schedule {
  private static final CronParser CRON =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private final ExecutionTime openings;
  private final Duration length;
  private final ZoneId zone;

  /** Throws a {@link Problem} for a window that could never open. */
  public Schedule(String wave, Wave.Window window, Instant now) {
    length = Duration.parse("PT" + window.duration());
    zone =
        ZoneId.getAvailableZoneIds().stream()
            .filter(window.timeZone().strip()::equalsIgnoreCase)
            .findFirst()
            .map(ZoneId::of)
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_SPEC,
                        "The wave %s has the unknown time zone %s. Name one such as Europe/Berlin or UTC."
                            .formatted(wave, window.timeZone())));
    try {
      openings = ExecutionTime.forCron(CRON.parse(window.schedule().strip()).validate());
    } catch (IllegalArgumentException malformed) {
      throw refusal(wave, window, String.valueOf(malformed.getMessage()));
    }
    if (openings.nextExecution(now.atZone(zone)).isEmpty()) {
      throw refusal(wave, window, "That day never comes");
    }
  }

  /** The start of the window that is open now, or else of the next. */
  Instant opening(Instant now) {
    return openings.nextExecution(now.minus(length).atZone(zone)).orElseThrow().toInstant();
  }

  Instant closing(Instant now) {
    return opening(now).plus(length);
  }

  private static Problem refusal(String wave, Wave.Window window, String why) {
    return new Problem(
        Reason.INVALID_SPEC,
        "The wave %s has the malformed schedule \"%s\". Write minute, hour, day, month and weekday, such as 0 2 * * MON-THU. %s."
            .formatted(wave, window.schedule(), why));
  }
}
