package io.coraloperator.plan;

import io.coraloperator.api.ChartSource;
import io.coraloperator.api.SecretKeyRef;
import io.coraloperator.api.cluster.AgentSpec;
import java.util.Optional;

/** The limits of a run over manifests that anyone may have written, as in a pull request. */
public interface Unreviewed {
  /** Whether a live resource of the namespace uses this kubeconfig. */
  boolean mayUse(SecretKeyRef kubeconfig);

  /** Whether the live resource has this very token for this very control plane. */
  boolean maySendTokenOf(AgentSpec agent);

  /** Whether a live resource sends this pull Secret to this repository. */
  boolean maySendLoginOf(ChartSource chart);

  /** Whether a live resource takes a chart from this repository. */
  boolean knowsRepository(String url);

  /** What the live resource says of its chart. */
  Optional<ChartSource> liveChart();

  /** Whether the manifests bring a Secret of this name, which was not uploaded. */
  boolean brings(String secret);

  /** Lists something that the plan does not show. */
  void hide(String what);

  /** The same, for what ends a step. It is no error. */
  static Problem withheld(String what) {
    return new Problem(Reason.BLOCKED, what);
  }
}
