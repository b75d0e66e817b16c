package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectDiff;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** The CRDs of a chart's crds/ folder, which Helm installs once and never upgrades. */
public final class Crds {
  private Crds() {}

  /** Brings them to the chart's version ahead of an upgrade to it. */
  public static Step step(Release release, Chart chart) {
    return new Step(
        "the chart's CRDs",
        () ->
            release.current().filter(revision -> !revision.has(chart)).isEmpty()
                ? Finding.FINE
                : Finding.needed(
                    in(release.helm.fetch(chart), chart).stream()
                        .flatMap(crd -> update(release.live, crd).stream())
                        .toList()));
  }

  private static Optional<Change> update(LiveObjects live, ObjectNode crd) {
    ObjectId id = ObjectId.of(crd, "");
    Runnable apply = () -> live.apply(id, crd, "helm");
    Optional<ObjectNode> found = live.get(id);
    if (found.isEmpty()) {
      return Optional.of(Change.create(live.describe(id), List.of(), apply));
    }
    List<FieldChange> fields = ObjectDiff.between(crd, found.get());
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(Change.update(live.describe(id), fields, apply));
  }

  private static List<ObjectNode> in(Path archive, Chart chart) {
    List<ObjectNode> crds = new ArrayList<>();
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        // Skipped files count too, or an archive could take minutes to unpack.
        MemoryBudget.reserve(
            entry.getSize() + MemoryBudget.PER_NODE,
            "The unpacked chart " + chart,
            Reason.HELM_FAILED);
        if (entry.getName().matches("[^/]+/crds/.+[.](ya?ml|json)")) {
          for (JsonNode document :
              Yaml.documents(
                  Text.of(tar.readNBytes(32 << 20)),
                  entry.getName() + " of " + chart,
                  Reason.HELM_FAILED)) {
            if (document instanceof ObjectNode crd
                && crd.path("kind").asText().equals("CustomResourceDefinition")) {
              crds.add(crd.without("status"));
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
