package io.coraloperator.helm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.DryRun;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** The CRDs of a chart's crds/ folders. Helm installs them once, and never upgrades them. */
final class Crds {
  /** A subchart may be switched off, so its CRDs are never applied. */
  private record Crd(ObjectNode object, boolean ofSubchart) {}

  private final Release release;
  private final Lazy<List<Crd>> all;

  Crds(Release release, Chart chart) {
    this.release = release;
    this.all = new Lazy<>(() -> in(release.helm.fetch(chart).path(), chart));
  }

  /**
   * Adds a step for each, which creates it if it is missing, and with {@code update} brings it to
   * the chart's version, unless a release owns it.
   */
  void keep(Steps steps, boolean update) {
    LiveObjects live = release.live();
    all.get().stream()
        .filter(crd -> !crd.ofSubchart())
        .map(Crd::object)
        .forEach(
            crd -> {
              ObjectId id = ObjectId.of(crd, "");
              steps.add(
                  new Step(
                      "the CRD " + id.name(),
                      () ->
                          live.get(id)
                              .map(
                                  found ->
                                      update && ReleaseName.owning(found).isEmpty()
                                          ? DryRun.compare(live, id, crd, found, "helm")
                                              .finding(live, id)
                                          : Finding.FINE)
                              .orElseGet(
                                  () ->
                                      Finding.needed(
                                          Change.create(
                                              live.describe(id),
                                              List.of(),
                                              () -> {
                                                live.apply(id, crd, "helm");
                                                live.forget();
                                              })))));
            });
  }

  boolean anyExists() {
    return all.get().stream()
        .anyMatch(crd -> release.live().get(ObjectId.of(crd.object(), "")).isPresent());
  }

  /** Whether one of them defines the object's kind. */
  boolean defines(ObjectId id) {
    return all.get().stream()
        .anyMatch(
            crd ->
                crd.object().at("/spec/group").asText().equals(id.group())
                    && crd.object().at("/spec/names/kind").asText().equals(id.kind()));
  }

  private List<Crd> in(Path archive, Chart chart) {
    List<Crd> crds = new ArrayList<>();
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        if (entry.getName().matches("[^/]+(/charts/[^/]+)*/crds/.+[.](ya?ml|json)")) {
          MemoryBudget.reserve(
              entry.getSize() + MemoryBudget.PER_NODE,
              "The unpacked chart " + chart,
              Reason.HELM_FAILED);
          for (ObjectNode object :
              Manifest.objects(
                  Text.of(tar.readNBytes(32 << 20)),
                  entry.getName() + " of " + chart,
                  release.helm)) {
            if (object.path("kind").asText().equals("CustomResourceDefinition")) {
              object.withObjectProperty("metadata").remove("creationTimestamp");
              crds.add(
                  new Crd(object.without("status"), !entry.getName().matches("[^/]+/crds/.+")));
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return crds;
  }
}
