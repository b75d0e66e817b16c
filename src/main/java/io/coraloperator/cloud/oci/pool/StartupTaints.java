package io.coraloperator.cloud.oci.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * OKE has no field for taints, so they are a kubelet flag in the nodes' cloud-init script. The
 * autoscaler looks for the same flag under another metadata key, to scale a pool up from zero.
 */
record StartupTaints(Map<String, String> metadata) {
  private static final String SCRIPT = "user_data";
  private static final String FLAGS = "kubelet-extra-args";
  private static final Pattern FLAG = Pattern.compile("--register-with-taints[= ]([\\w./=:,-]+)");
  private static final String TAINT = ".+:(NoSchedule|PreferNoSchedule|NoExecute)";

  Set<NodeTaint> taints() {
    return FLAG.matcher(script() + "\n" + metadata.getOrDefault(FLAGS, ""))
        .results()
        .flatMap(flag -> Stream.of(flag.group(1).split(",", -1)))
        .filter(text -> text.matches(TAINT))
        .map(NodeTaint::parse)
        .collect(Collectors.toSet());
  }

  /**
   * The metadata with these taints. The schema allows no character in them that a shell would act
   * on.
   */
  Map<String, String> with(Set<NodeTaint> wanted, String pool) {
    Map<String, String> own = metadataFor(taints());
    if (Stream.of(SCRIPT, FLAGS)
        .filter(key -> !metadata.getOrDefault(key, "").isEmpty())
        .anyMatch(key -> !Objects.equals(metadata.get(key), own.get(key)))) {
      throw new Problem(
          Reason.FIXED_FIELD_CHANGED,
          "%s has a cloud-init script or kubelet flags of its own, which the operator does not rewrite, and on OKE taints are set there. Declare the taints that they set, %s, or change them in OCI."
              .formatted(pool, taints().stream().map(NodeTaint::toString).sorted().toList()));
    }
    Map<String, String> result = new HashMap<>(metadata);
    if (!wanted.isEmpty() || !taints().isEmpty()) {
      result.putAll(metadataFor(wanted));
    }
    return result;
  }

  private String script() {
    return Text.of(
        org.apache.commons.codec.binary.Base64.decodeBase64(metadata.getOrDefault(SCRIPT, "")));
  }

  private static Map<String, String> metadataFor(Set<NodeTaint> taints) {
    // OKE may keep a key that an update leaves out, so the last taint gives way to a kubelet
    // default.
    String flag =
        taints.isEmpty()
            ? "--register-node=true"
            : "--register-with-taints="
                + taints.stream().map(NodeTaint::toString).sorted().collect(joining(","));
    return Map.of(
        FLAGS, flag, SCRIPT, Base64.getEncoder().encodeToString(scriptFor(flag).getBytes(UTF_8)));
  }

  private static String scriptFor(String flag) {
    return """
      #!/bin/bash
      # Written by coral-operator.
      set -eo pipefail
      curl --fail --silent --header 'Authorization: Bearer Oracle' \\
        http://169.254.169.254/opc/v2/instance/metadata/oke_init_script | base64 --decode > /var/run/oke-init.sh
      bash /var/run/oke-init.sh --kubelet-extra-args '%s'
      """
        .formatted(flag);
  }
}
