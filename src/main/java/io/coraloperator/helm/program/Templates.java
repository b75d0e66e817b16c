package io.coraloperator.helm.program;

import io.coraloperator.helm.Helm;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.plan.Waits;
import io.coraloperator.support.Text;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * Renders charts that nobody has reviewed, with no cluster, and in few enough processes to leave
 * room for real work.
 */
@Singleton
final class Templates {
  private final Semaphore processes = new Semaphore(2, true);
  private final Answers<byte[]> manifests = new Answers<>(packed -> packed.length);
  private final HelmProcess process;
  private final Scratch scratch;

  Templates(HelmProcess process, Scratch scratch) {
    this.process = process;
    this.scratch = scratch;
  }

  /** What a cluster offers to a chart, as flags of helm template. */
  static List<String> flagsFor(Target target, boolean first) {
    var api = new ObjectApi(() -> target);
    return List.of(
        "--kube-version=" + api.kubernetesVersion(),
        "--api-versions=" + String.join(",", api.apiVersions()),
        "--is-upgrade=" + !first,
        "--no-hooks");
  }

  /** Clusters that are alike share one run. */
  String render(Target target, ReleaseName release, Helm.Template template, Helm.Archive archive) {
    List<String> flags =
        Stream.concat(
                flagsFor(target, template.first()).stream(),
                Stream.of(
                    "--namespace=" + release.namespace(),
                    "--skip-schema-validation=" + !template.checkSchema()))
            .toList();
    String question =
        List.of(
                template.chart().tenant(),
                archive.path(),
                release,
                flags,
                template.again(),
                template.files().stream().map(file -> Text.fingerprint(file, 64)).toList())
            .toString();
    String manifest =
        Text.unpack(
            manifests.get(
                Text.fingerprint(question, 64),
                () -> Text.pack(run(release, template, archive, flags))));
    MemoryBudget.reserve(
        2L * manifest.length(), "The manifest of " + release, Reason.INVALID_VALUES);
    return manifest;
  }

  private String run(
      ReleaseName release, Helm.Template template, Helm.Archive archive, List<String> flags) {
    Waits.mayHang(
        () -> {
          processes.acquireUninterruptibly();
          return true;
        });
    try (var workspace = scratch.workspace()) {
      process.read(
          workspace,
          Stream.of(
                  Stream.of("template", "--kubeconfig=" + workspace.write("kubeconfig", "")),
                  HelmProgram.chartAndValues(release, template.files(), archive.path(), workspace),
                  flags.stream())
              .flatMap(part -> part)
              .toList());
      return Text.of(Files.readAllBytes(workspace.output()));
    } catch (HelmProcess.Failure failure) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The chart %s does not render with these values. Helm said: %s"
              .formatted(
                  template.chart(), failure.said().replaceFirst("\\s*Use --debug flag.*", "")));
    } catch (Slots.Crowded crowded) {
      throw new StillWaiting("Waiting for one of the operator's helm processes to be free.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      processes.release();
    }
  }
}
