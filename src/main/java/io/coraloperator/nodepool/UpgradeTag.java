package io.coraloperator.nodepool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.cloud.Tags;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tag that names the last upgrade begun for a manifest, so that one that has failed is known
 * again after a rename or a restore.
 */
record UpgradeTag(NodePoolSpec spec) {
  static final String KEY = "coral-operator-upgrade";

  /** The fields that say nothing of the pool itself. */
  private static final List<String> LIFECYCLE =
      List.of("clusterRef", "adopt", "mode", "suspend", "deletionPolicy", "interval");

  String value(String operation) {
    return start() + operation;
  }

  /** Empty if the upgrade was for another manifest. */
  Optional<String> operationIn(Map<String, String> tags) {
    String start = start();
    return Tags.find(tags, KEY)
        .filter(value -> value.startsWith(start))
        .map(value -> value.substring(start.length()));
  }

  private String start() {
    ObjectNode fields = Yaml.JSON.valueToTree(spec);
    return Text.fingerprint(fields.remove(LIFECYCLE).removeNulls().toString(), 12) + " ";
  }
}
