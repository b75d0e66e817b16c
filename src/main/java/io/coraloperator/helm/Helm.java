package io.coraloperator.helm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.api.InlineValues;
import io.coraloperator.kube.Target;
import java.nio.file.Path;
import java.util.List;

/** The helm commands. None waits for a rollout. */
public interface Helm {
  /** How helm writes objects. A release stays with the way that its history needs. */
  enum Apply {
    SERVER_SIDE,
    /**
     * Helm 3's three-way merge, which heeds no field managers and takes objects that the other
     * cannot.
     */
    CLIENT_SIDE
  }

  /**
   * What an install or upgrade is given.
   *
   * @param files of values, in order; they may hold secrets
   * @param labels for the new revision, as "a=1,b=2"
   * @param first whether there is no release to upgrade
   * @param takeOver see {@link Origin#takesOver}
   */
  record Input(
      Chart chart,
      List<String> files,
      String description,
      String labels,
      boolean first,
      boolean takeOver,
      Apply apply) {
    @Override
    public String toString() {
      return chart.toString();
    }
  }

  /**
   * A chart on disk.
   *
   * @param content a fingerprint of its files, whenever they were packed
   */
  record Archive(Path path, String content) {}

  /** Pulls the chart if this is its first use, or the first since a reconcile was asked for. */
  @CanIgnoreReturnValue
  Archive fetch(Chart chart);

  /** A file of values as helm understands it. {@code source} names it in errors. */
  InlineValues readValues(String text, String source);

  /** The manifest that {@link #deploy} would apply. Nothing is written. */
  String render(Target target, ReleaseName release, Input input);

  /**
   * What a chart is rendered from when it may not see the cluster.
   *
   * @param checkSchema a chart's schema can refer to any file or URL, so only a known one is read
   * @param again tells a second rendering from the first, for a chart that makes up values
   */
  record Template(
      Chart chart, List<String> files, boolean first, boolean checkSchema, boolean again) {}

  /** Helm is given no access to the cluster, so a lookup finds nothing. */
  String template(Target target, ReleaseName release, Template template);

  void deploy(Target target, ReleaseName release, Input input);

  void rollBack(Target target, ReleaseName release, int revision, Apply apply);

  void uninstall(Target target, ReleaseName release);
}
