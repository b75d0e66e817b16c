package io.coraloperator.cloud.survey;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.LiveObjects;
import java.util.List;
import java.util.Optional;

/** What a cluster has in its cloud. */
public interface FoundCluster {
  /**
   * An add-on that the cloud manages. The role and the configuration are given only where adoption
   * would not keep them.
   */
  record CloudAddon(
      String name, String version, Optional<JsonNode> configuration, Optional<AddonRole> role) {}

  /**
   * What a manifest must say for the agent to keep its identity, and the role that the account must
   * allow for that.
   */
  record AgentOptions(Optional<EksOptions> eks, Optional<String> role) {
    public static final AgentOptions NONE = new AgentOptions(Optional.empty(), Optional.empty());
  }

  CloudCluster cluster();

  List<FoundPool> pools();

  default List<CloudAddon> addons() {
    return List.of();
  }

  default AgentOptions agentOptions(LiveObjects live) {
    return AgentOptions.NONE;
  }

  /** Whether the cloud itself keeps this Helm release. */
  default boolean keeps(ReleaseName release) {
    return false;
  }

  /** The existing identities that free Helm values name, and that the account must allow. */
  default List<String> rolesIn(JsonNode values) {
    return List.of();
  }
}
