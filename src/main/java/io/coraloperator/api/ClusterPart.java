package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;

/** A kind that works on a CoralCluster of its own namespace: an add-on or a node pool. */
public interface ClusterPart extends Managed {
  @Override
  Spec getSpec();

  /** The part of its status that other parts act on. They are woken when it changes. */
  default String outcome() {
    return "";
  }

  /** The CoralCluster's namespace and name. */
  default String clusterName() {
    return getMetadata().getNamespace() + "/" + getSpec().clusterRef().name();
  }

  /** The fields that add-ons and pools share. */
  interface Spec extends Lifecycle {
    @Required
    @JsonPropertyDescription("The CoralCluster, in this namespace.")
    NameRef clusterRef();

    @Default("false")
    @JsonPropertyDescription(
        "Allows taking over one that exists already. Plan mode shows what would change.")
    boolean adopt();
  }
}
