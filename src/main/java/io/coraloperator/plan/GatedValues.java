package io.coraloperator.plan;

import java.util.Map;
import java.util.function.UnaryOperator;

/** A resource's Helm values, as a rollout compares them. */
public interface GatedValues {
  /** Reads their sources, which starts no process. */
  void fetch();

  /** The text of each value by its name. One from a Secret begins with that Secret's salt. */
  Map<String, String> byName(UnaryOperator<String> saltOfSecret);
}
