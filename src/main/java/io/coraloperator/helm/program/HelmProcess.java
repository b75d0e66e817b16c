package io.coraloperator.helm.program;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.coraloperator.helm.Chart;
import io.coraloperator.helm.HelmErrors;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.plan.Waits;
import io.coraloperator.support.Egress;
import io.coraloperator.support.Text;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Runs helm as a child: bounded in number, time, memory and output, and with a clean environment.
 */
@Singleton
final class HelmProcess {
  private static final long MOST_OUTPUT_BYTES = 8L << 20;
  private static final int LONGEST_ERROR = 8000;
  private static final Duration IDLE_AFTER = Duration.ofSeconds(1);
  private static final Duration REPORT_AFTER = Duration.ofSeconds(3);

  /** Even a process that only waits wakes for a clock tick or two. */
  private static final Duration IDLE_CPU = Duration.ofMillis(20);

  /** Many times what a large chart takes. */
  private static final Duration FAIR_CPU = Duration.ofSeconds(5);

  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s+(\\d+) kB");

  /** Helm ended badly. The text may quote secret values. */
  static final class Failure extends Exception {
    Failure(String said) {
      super(said, null, false, false);
    }

    String said() {
      return requireNonNull(getMessage());
    }
  }

  /** What an idle helm waits for, and whether that is a hook. */
  record Awaited(String what, boolean hook) {}

  final Duration hookDeadline;
  private final Slots slots;
  private final Duration deadline;
  private final int mostMebibytes;
  private final Egress egress;
  private final String program;

  HelmProcess(
      Egress egress,
      @ConfigProperty(name = "coral.helm.program", defaultValue = "helm") String program,
      @ConfigProperty(name = "coral.helm.processes", defaultValue = "4") int processes,
      @ConfigProperty(name = "coral.helm.deadline", defaultValue = "2m") Duration deadline,
      @ConfigProperty(name = "coral.helm.hook-deadline", defaultValue = "14m")
          Duration hookDeadline,
      @ConfigProperty(name = "coral.helm.memory-mib", defaultValue = "256") int mostMebibytes) {
    this.egress = egress;
    this.program = program;
    this.slots =
        new Slots(processes, Math.max(2, processes) * 512L * mostMebibytes, InstantSource.system());
    this.deadline = deadline;
    this.hookDeadline = hookDeadline;
    this.mostMebibytes = mostMebibytes;
  }

  /** Reads from a chart's repository. */
  void pull(Scratch.Workspace workspace, Chart chart, List<String> arguments)
      throws Failure, Slots.Crowded {
    var shares = List.of(new Slots.Share(chart.repository(), 2), new Slots.Share(chart.host(), 6));
    execute(
        new Slots.Demand(shares, true),
        workspace,
        arguments,
        () -> new Awaited("the repository", false));
  }

  /** Works on local files alone. */
  void read(Scratch.Workspace workspace, List<String> arguments) throws Failure, Slots.Crowded {
    execute(
        new Slots.Demand(List.of(), true),
        workspace,
        arguments,
        () -> new Awaited("its files", false));
  }

  /**
   * Changes a release, or tries to in a dry run.
   *
   * @param like the same for runs that would wait for the same hooks
   * @param awaited is asked, if helm is idle for long, what it waits for
   */
  void run(
      Scratch.Workspace workspace, String like, List<String> arguments, Supplier<Awaited> awaited)
      throws Failure, Slots.Crowded {
    var shares = List.of(new Slots.Share(like, slots.waitingRoom()));
    execute(new Slots.Demand(shares, false), workspace, arguments, awaited);
  }

  private void execute(
      Slots.Demand demand,
      Scratch.Workspace workspace,
      List<String> arguments,
      Supplier<Awaited> awaited)
      throws Failure, Slots.Crowded {
    Path output = workspace.dir().resolve("errors");
    var builder =
        new ProcessBuilder(Stream.concat(Stream.of(program), arguments.stream()).toList())
            .directory(workspace.dir().toFile())
            .redirectError(output.toFile())
            .redirectOutput(workspace.output().toFile());
    if (arguments.getFirst().equals("repo")) {
      // It prints why an index could not be read with its ordinary output.
      builder
          .redirectOutput(Redirect.appendTo(output.toFile()))
          .redirectError(Redirect.appendTo(output.toFile()));
    }
    Map<String, String> environment = builder.environment();
    environment.keySet().retainAll(Set.of("PATH"));
    environment.put("HOME", workspace.dir().toString());
    environment.put("TMPDIR", workspace.dir().toString());
    // Helm lives for a moment, so it need not collect garbage until it has a fair amount.
    environment.put("GOGC", "off");
    environment.put("GOMEMLIMIT", mostMebibytes * 3 / 8 + "MiB");
    // The processes run side by side, so more threads in each would only spin.
    environment.put("GOMAXPROCS", "1");
    // Go reads the system's certificate folder as well as this file.
    egress
        .trust
        .caFile()
        .ifPresent(file -> environment.put("SSL_CERT_FILE", file.toAbsolutePath().toString()));

    // A cluster's proxy is in its kubeconfig.
    if (Set.of("pull", "repo").contains(arguments.getFirst())) {
      environment.putAll(egress.settings.variables());
    }
    try (Slots.Slot slot = slots.take(demand)) {
      Process helm = builder.start();
      try {
        helm.getOutputStream().close();
        supervise(helm, slot, output, workspace.output(), awaited);
        if (helm.exitValue() != 0) {
          String said =
              Text.of(Files.readAllBytes(output))
                  .lines()
                  .filter(line -> !line.startsWith("level="))
                  .collect(joining("\n"));
          throw new Failure(StringUtils.right(said.strip(), LONGEST_ERROR));
        }
      } finally {
        helm.destroyForcibly().waitFor();
      }
    } catch (IOException e) {
      throw new Failure(
          "helm could not be run; it must be on the operator's PATH: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StillWaiting("The operator is stopping.");
    }
  }

  private void supervise(
      Process helm, Slots.Slot slot, Path errors, Path output, Supplier<Awaited> awaited)
      throws Failure, IOException, InterruptedException {
    Instant start = Instant.now();
    Duration limit = deadline;
    Instant lastAtWork = start;
    Duration lastCpu = Duration.ZERO;
    String cause = "";
    while (!helm.waitFor(50, TimeUnit.MILLISECONDS) || Files.size(errors) > MOST_OUTPUT_BYTES) {
      if (Instant.now().isAfter(start.plus(limit))) {
        Awaited now = awaited.get();
        if (!now.hook() || limit.compareTo(hookDeadline) >= 0) {
          throw new Failure(
              "helm was stopped at its limit of %d s%s"
                  .formatted(
                      limit.toSeconds(),
                      now.hook() ? " while it waited for " + now.what() : cause));
        }
        limit = hookDeadline;
      }
      // The record that a dry run prints holds the whole chart, and may be as large as a stored
      // one.
      if (Files.size(errors) > MOST_OUTPUT_BYTES
          || output.toFile().length() > 4 * MOST_OUTPUT_BYTES) {
        throw new Failure(
            "helm was stopped at its limit of %d MiB of output"
                .formatted(Files.size(errors) > MOST_OUTPUT_BYTES ? 8 : 32));
      }
      long resident = residentKibibytes(helm);
      if (resident > mostMebibytes * 1024L) {
        throw new Failure(
            "helm was stopped at its limit of %d MiB of memory".formatted(mostMebibytes));
      }
      slot.uses(resident);
      if (slot.mustStop()) {
        throw new Failure(
            "helm was %s%s, to make room for other runs".formatted(HelmErrors.INTERRUPTED, cause));
      }

      Duration cpu = helm.info().totalCpuDuration().orElse(lastCpu);
      if (cpu.minus(lastCpu).compareTo(IDLE_CPU) > 0) {
        lastCpu = cpu;
        lastAtWork = Instant.now();
      }
      Duration idle = Duration.between(lastAtWork, Instant.now());
      boolean greedy = cpu.compareTo(FAIR_CPU) > 0;
      if (greedy || idle.compareTo(IDLE_AFTER) > 0) {
        slot.stepAside();
      }
      if (cause.isEmpty() && (greedy || idle.compareTo(REPORT_AFTER) > 0)) {
        String what = greedy ? "the chart's templates to render" : awaited.get().what();
        cause = " while it waited for " + what;
        Waits.waitingFor("Helm is waiting for " + what + ".");
      }
    }
  }

  private static long residentKibibytes(Process helm) {
    try {
      Matcher resident =
          RESIDENT.matcher(Files.readString(Path.of("/proc", Long.toString(helm.pid()), "status")));
      return resident.find() ? Long.parseLong(resident.group(1)) : 0;
    } catch (IOException justEnded) {
      return 0;
    }
  }
}
