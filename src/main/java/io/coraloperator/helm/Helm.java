package io.coraloperator.helm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.yaml.Yaml;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The helm commands that change a release. None waits for a rollout. */
@Singleton
public final class Helm {
  private static final Pattern DENIED =
      Pattern.compile(
          "User \"[^\"]*\" cannot [^\\n]*|user \"[^\"]*\" .* is attempting to grant RBAC permissions not currently held|provide credentials|Unauthorized");

  /**
   * What goes away by itself: the network, a busy server, a webhook that is starting, our own
   * restart.
   */
  private static final Pattern PASSING =
      Pattern.compile(
          "(?i)cluster unreachable|connection re(fused|set)|i/o timeout|handshake timeout|\\bEOF\\b|broken pipe|no such host|failed calling webhook|too many requests|currently unable to|an error on the server|etcdserver|is being terminated|another operation|object has been modified|context canceled|"
              + Releases.INTERRUPTED);

  private final HelmProcess process;
  private final Charts charts;
  private final Scratch scratch;

  Helm(HelmProcess process, Charts charts, Scratch scratch) {
    this.scratch = scratch;
    this.process = process;
    this.charts = charts;
  }

  /** The chart's archive on disk, pulled if this is its first use. */
  @CanIgnoreReturnValue
  public Path fetch(Chart chart) {
    return charts.archive(chart);
  }

  /** Whether the same upgrade could succeed later, so that rolling back would be hasty. */
  static boolean mayPass(String failure) {
    return PASSING.matcher(failure).find() || DENIED.matcher(failure).find();
  }

  void deploy(
      Target target,
      ReleaseName release,
      Chart chart,
      Values values,
      ReleaseLabels stamp,
      boolean first) {
    Path archive = fetch(chart);
    run(
        target,
        release,
        String.join(" ", chart.tenant(), chart.repository(), chart.toString()),
        workspace ->
            Stream.concat(
                first ? Stream.of("install", "--replace") : Stream.of("upgrade", "--reset-values"),
                Stream.of(
                    release.name(),
                    link(archive, workspace),
                    "--values=" + workspace.write("values.yaml", Yaml.write(values.tree())),
                    "--labels=" + stamp.labels(),
                    "--description=" + values.description(),
                    "--server-side=true",
                    "--force-conflicts",
                    "--hide-notes",
                    // The API server checks the objects, at a third of the cost.
                    "--disable-openapi-validation")));
  }

  void rollBack(Target target, ReleaseName release, int revision) {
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

  void uninstall(Target target, ReleaseName release) {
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
    return Read.optional(() -> Releases.latest(target, release).flatMap(Revision::runningHook))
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
      // A YAML error quotes the start of a value between backticks, too little of it to be
      // recognised.
      String said = failure.said().replaceAll("`[^`]*\\.\\.\\.`", FieldChange.HIDDEN);
      Matcher denied = DENIED.matcher(said);
      if (denied.find()) {
        throw target.denied(denied.group());
      }
      throw PASSING.matcher(said).find()
          ? new StillWaiting(
              "Helm could not finish with %s, and will try again: %s".formatted(release, said))
          : new Problem(
              Reason.HELM_FAILED,
              "Helm failed on %s. Correct the chart or its values. Helm said: %s"
                  .formatted(release, said));
    }
  }
}
