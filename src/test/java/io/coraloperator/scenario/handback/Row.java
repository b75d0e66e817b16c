package io.coraloperator.scenario.handback;

/** One kind of change that the agent makes: how it leaves a cluster, and how that should end. */
interface Row {
  void arrange(Cluster cluster);

  void verify(Cluster cluster);
}
