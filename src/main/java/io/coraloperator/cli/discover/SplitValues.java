package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.values.Values;
import io.coraloperator.yaml.Yaml;

/**
 * A release's values, parted into those that git may hold and the rest. Any text may be a secret.
 */
record SplitValues(ObjectNode plain, ObjectNode secret) {

  /** A null goes to the Secret too, since kubectl apply drops one from a manifest. */
  static SplitValues of(JsonNode values) {
    var split = new SplitValues(Yaml.JSON.createObjectNode(), Yaml.JSON.createObjectNode());
    values.forEachEntry(
        (key, value) -> {
          if (value.isObject() && !value.isEmpty()) {
            SplitValues below = of(value);
            if (!below.plain.isEmpty()) {
              split.plain.set(key, below.plain);
            }
            if (!below.secret.isEmpty()) {
              split.secret.set(key, below.secret);
            }
          } else {
            (Values.cannotBeSecret(value) ? split.plain : split.secret).set(key, value);
          }
        });
    return split;
  }
}
