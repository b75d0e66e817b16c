package io.coraloperator.sandbox.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.schema.Validator;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Whenever the API server refuses one of the operator's kinds in any test, kubectl coral validate
 * has to refuse it too.
 */
final class Refusals {
  private static final Pattern OF_THE_MANIFEST =
      Pattern.compile("is invalid|failed to create typed patch|strict decoding");

  private Refusals() {}

  /** {@code manifest} gives what is sent, from the stored object or an empty one. */
  static void compare(KubeObject object, Function<ObjectNode, JsonNode> manifest, Runnable write) {
    try {
      write.run();
    } catch (KubernetesClientException refusal) {
      if (object.isCoral() && OF_THE_MANIFEST.matcher(refusal.getMessage()).find()) {
        var before = object.find().map(ObjectNode.class::cast);
        if (Validator.check((ObjectNode) manifest.apply(before.orElseGet(Json::object)), before)
            .isEmpty()) {
          // Without the API server's words, so that the test which expects them fails.
          throw new AssertionError(
              "kubectl coral validate accepts what the API server refuses of " + object);
        }
      }
      throw refusal;
    }
  }
}
