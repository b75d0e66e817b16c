package io.coraloperator.helm.program;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.coraloperator.api.InlineValues;
import io.coraloperator.cli.input.Input;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.HelmErrors;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Releases;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each command into a run of the helm program. */
@Singleton
final class HelmProgram implements Helm {
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Rendered(@Nullable String manifest) {}

  private final HelmProcess process;
  private final Charts charts;
  private final ValuesReader values;
  private final Templates templates;
  private final Scratch scratch;

  /** Packed, since a whole fleet can be waiting with a plan. */
  private final Answers<byte[]> manifests = new Answers<>(packed -> packed.length);

  HelmProgram(
      HelmProcess process,
      Charts charts,
      ValuesReader values,
      Templates templates,
      Scratch scratch) {
    this.templates = templates;
    this.scratch = scratch;
    this.process = process;
    this.charts = charts;
    this.values = values;
  }

  @Override
  public Archive fetch(Chart chart) {
    return charts.archive(chart);
  }

  @Override
  public InlineValues readValues(String text, String source) {
    return values.read(text, source);
  }

  @Override
  public String render(Target target, ReleaseName release, Input input) {
    // The labels tell the revision, the chart, the values and the request apart.
    String question =
        String.join(
            " ",
            input.chart().tenant(),
            target.access().endpoint(),
            target.uid(),
            release.toString(),
            input.labels());
    byte[] packed =
        manifests.get(
            Text.fingerprint(question, 64), () -> Text.pack(dryRun(target, release, input)));
    String manifest = Text.unpack(packed);
    MemoryBudget.reserve(2L * manifest.length(), "The manifest of " + release, Reason.HELM_FAILED);
    return manifest;
  }

  @Override
  public String template(Target target, ReleaseName release, Template template) {
    return templates.render(target, release, template, fetch(template.chart()));
  }

  @Override
  public void deploy(Target target, ReleaseName release, Input input) {
    Path archive = fetch(input.chart()).path();
    var _ =
        run(
            target,
            release,
            like(input.chart()),
            workspace -> command(release, input, archive, workspace),
            _ -> true);
  }

  @Override
  public void rollBack(Target target, ReleaseName release, int revision, Apply apply) {
    var _ =
        run(
            target,
            release,
            "rollback " + release,
            _ ->
                Stream.concat(
                    Stream.of("rollback", release.name(), Integer.toString(revision), timeout()),
                    flags(apply)),
            _ -> true);
  }

  @Override
  public void uninstall(Target target, ReleaseName release) {
    var _ =
        run(
            target,
            release,
            "uninstall " + release,
            _ -> Stream.of("uninstall", release.name(), "--ignore-not-found", timeout()),
            _ -> true);
  }

  private String dryRun(Target target, ReleaseName release, Input input) {
    Path archive = fetch(input.chart()).path();
    String like = "render " + like(input.chart());
    try {
      return run(
          target,
          release,
          like,
          workspace ->
              Stream.concat(
                  command(release, input, archive, workspace),
                  Stream.of("--dry-run=server", "--output=json")),
          output ->
              requireNonNullElse(
                  Yaml.JSON.readValue(output.toFile(), Rendered.class).manifest(), ""));
    } catch (Problem refusal) {
      if (!HelmErrors.lacksKind(refusal.getMessage())) {
        throw refusal;
      }
      // A dry run installs no CRDs, and passes over no old kinds. This needs neither, but has no
      // lookup.
      List<String> cluster = Templates.flagsFor(target, input.first());
      return run(
          target,
          release,
          like,
          workspace ->
              Stream.of(
                      Stream.of("template"),
                      chartAndValues(release, input.files(), archive, workspace),
                      cluster.stream())
                  .flatMap(part -> part),
          output -> Text.of(Files.readAllBytes(output)));
    }
  }

  private Stream<String> command(
      ReleaseName release, Input input, Path archive, Scratch.Workspace workspace) {
    return Stream.of(
            input.first()
                ? Stream.of("install", "--replace")
                : Stream.of("upgrade", "--reset-values"),
            chartAndValues(release, input.files(), archive, workspace),
            flags(input.apply()),
            Stream.of("--take-ownership", "--skip-crds").filter(_ -> input.takeOver()),
            Stream.of(
                "--labels=" + input.labels(),
                "--description=" + input.description(),
                timeout(),
                "--hide-notes",
                // The API server checks the objects, at a third of the cost.
                "--disable-openapi-validation"))
        .flatMap(part -> part);
  }

  static Stream<String> chartAndValues(
      ReleaseName release, List<String> files, Path archive, Scratch.Workspace workspace) {
    return Stream.concat(
        Stream.of(release.name(), link(archive, workspace)),
        IntStream.range(0, files.size())
            .mapToObj(
                index ->
                    "--values=" + workspace.write("values-" + index + ".yaml", files.get(index))));
  }

  private static Stream<String> flags(Apply apply) {
    return switch (apply) {
      case SERVER_SIDE -> Stream.of("--server-side=true", "--force-conflicts");
      case CLIENT_SIDE -> Stream.of("--server-side=false");
    };
  }

  private String timeout() {
    return "--timeout=" + process.hookDeadline.toSeconds() + "s";
  }

  private static String like(Chart chart) {
    return String.join(" ", chart.tenant(), chart.repository(), chart.toString());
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

  private static HelmProcess.Awaited awaited(Target target, ReleaseName release) {
    return Read.optional(() -> Releases.runningHook(target, release))
            instanceof Read.Found<String>(String hook)
        ? new HelmProcess.Awaited("the hook %s of %s to end".formatted(hook, release), true)
        : new HelmProcess.Awaited("the cluster to finish with " + release, false);
  }

  private interface OutputReader<T> {
    T read(Path output) throws IOException;
  }

  private <T> T run(
      Target target,
      ReleaseName release,
      String like,
      Function<Scratch.Workspace, Stream<String>> command,
      OutputReader<T> reader) {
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
      return reader.read(workspace.output());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
