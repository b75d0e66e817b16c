package io.coraloperator.helm;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.kube.Target;
import java.nio.file.Path;

/** The helm commands that change a release. None waits for a rollout. */
public interface Helm {
  /**
   * What an install or upgrade is given.
   *
   * @param values as YAML; they may hold secrets
   * @param labels for the new revision, as "a=1,b=2"
   * @param first whether there is no release to upgrade
   */
  record Input(Chart chart, String values, String description, String labels, boolean first) {
    @Override
    public String toString() {
      return chart.toString();
    }
  }

  /** The chart's archive on disk, pulled if this is its first use. */
  @CanIgnoreReturnValue
  Path fetch(Chart chart);

  void deploy(Target target, ReleaseName release, Input input);

  void rollBack(Target target, ReleaseName release, int revision);

  void uninstall(Target target, ReleaseName release);
}
