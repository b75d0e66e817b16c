package io.coraloperator.helm.program;

import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.HelmErrors;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Releases;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.StillWaiting;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns each command into a run of the helm program. */
@Singleton
final class HelmProgram implements Helm {
  private final HelmProcess process;
  private final Charts charts;
  private final Scratch scratch;

  HelmProgram(HelmProcess process, Charts charts, Scratch scratch) {
    this.scratch = scratch;
    this.process = process;
    this.charts = charts;
  }

  @Override
  public Path fetch(Chart chart) {
    return charts.archive(chart);
  }

  @Override
  public void deploy(Target target, ReleaseName release, Input input) {
    Chart chart = input.chart();
    Path archive = fetch(chart);
    run(
        target,
        release,
        String.join(" ", chart.tenant(), chart.repository(), chart.toString()),
        workspace ->
            Stream.concat(
                input.first()
                    ? Stream.of("install", "--replace")
                    : Stream.of("upgrade", "--reset-values"),
                Stream.of(
                    release.name(),
                    link(archive, workspace),
                    "--values=" + workspace.write("values.yaml", input.values()),
                    "--labels=" + input.labels(),
                    "--description=" + input.description(),
                    "--server-side=true",
                    "--force-conflicts",
                    "--hide-notes",
                    // The API server checks the objects, at a third of the cost.
                    "--disable-openapi-validation")));
  }

  @Override
  public void rollBack(Target target, ReleaseName release, int revision) {
    run(
        target,
        release,
        "rollback " + release,
        _ ->
            Stream.of(
                "rollback",
                release.name(),
                Integer.toString(revision),
                "--server-side=true",
                "--force-conflicts"));
  }

  @Override
  public void uninstall(Target target, ReleaseName release) {
    run(
        target,
        release,
        "uninstall " + release,
        _ -> Stream.of("uninstall", release.name(), "--ignore-not-found"));
  }

  /** The cache may drop the archive while the run waits its turn. */
  private static String link(Path archive, Scratch.Workspace workspace) {
    try {
      return Files.createLink(workspace.dir().resolve("chart.tgz"), archive).toString();
    } catch (NoSuchFileException dropped) {
      throw new StillWaiting("Pulling the chart again.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String awaited(Target target, ReleaseName release) {
    return Read.optional(() -> Releases.runningHook(target, release))
            instanceof Read.Found<String>(String hook)
        ? "the hook %s of %s to end".formatted(hook, release)
        : "the cluster to finish with " + release;
  }

  private void run(
      Target target,
      ReleaseName release,
      String like,
      Function<Scratch.Workspace, Stream<String>> command) {
    try (var workspace = scratch.workspace()) {
      Stream<String> connection =
          Stream.of(
              "--namespace=" + release.namespace(),
              "--kubeconfig=" + workspace.write("kubeconfig", target.access().kubeconfig()),
              "--qps=500",
              "--burst-limit=500");
      process.run(
          workspace,
          like,
          Stream.concat(command.apply(workspace), connection).toList(),
          () -> awaited(target, release));
    } catch (Slots.Crowded crowded) {
      throw new StillWaiting(
          Finding.waiting(
                  crowded.byItsLike
                      ? "Waiting to run helm on %s: the processes that this chart may have are all waiting, for its hooks or for slow clusters."
                          .formatted(release)
                      : "Waiting for one of the operator's helm processes to be free.")
              .until(crowded.eased));
    } catch (HelmProcess.Failure failure) {
      throw HelmErrors.explain(failure.said(), target, release);
    }
  }
}
