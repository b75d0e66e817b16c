package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The volumes in a pod's spec, and whether they let the pod move. */
record Volumes(ObjectApi api, String namespace, JsonNode podSpec) {
  private static final Set<String> ZONE_KEYS =
      Set.of(
          "topology.kubernetes.io/zone",
          "failure-domain.beta.kubernetes.io/zone",
          "topology.disk.csi.azure.com/zone",
          "topology.ebs.csi.aws.com/zone");

  /** Whether a second pod, on another node, could mount them at the same time. */
  boolean canBeShared() {
    return claims()
        .flatMap(claim -> claim.at("/spec/accessModes").valueStream())
        .noneMatch(mode -> mode.asText().startsWith("ReadWriteOnce"));
  }

  /**
   * What ties the pod to its node, if anything does. {@code stays} tells the nodes that will
   * remain.
   */
  Optional<String> tie(Predicate<ApiObject> stays) {
    if (podSpec.path("volumes").valueStream().anyMatch(volume -> volume.has("hostPath"))) {
      return Optional.of("has a hostPath volume");
    }
    return claims()
        .filter(claim -> volumeOf(claim).filter(volume -> isPinned(volume, stays)).isPresent())
        .findFirst()
        .map(
            claim ->
                "has the claim %s, whose volume no other node can mount".formatted(claim.name()));
  }

  private Stream<ApiObject> claims() {
    return podSpec.path("volumes").findValuesAsText("claimName").stream()
        .flatMap(name -> api.get(Kind.of(PersistentVolumeClaim.class), namespace, name).stream());
  }

  private Optional<ApiObject> volumeOf(ApiObject claim) {
    return Optional.ofNullable(claim.at("/spec/volumeName").textValue())
        .flatMap(name -> api.get(Kind.of(PersistentVolume.class), "", name));
  }

  /** Karpenter makes a node in whatever zone a volume needs. */
  private boolean isPinned(ApiObject volume, Predicate<ApiObject> stays) {
    JsonNode terms = volume.at("/spec/nodeAffinity/required/nodeSelectorTerms");
    return volume.at("/spec").has("local")
        || volume.at("/spec").has("hostPath")
        || (!terms.valueStream().allMatch(Volumes::isZonal)
            && terms.valueStream().noneMatch(term -> isMet(term, stays)));
  }

  private static boolean isZonal(JsonNode term) {
    return term.path("matchFields").isEmpty()
        && term.path("matchExpressions")
            .valueStream()
            .allMatch(
                test ->
                    test.path("operator").asText().equals("In")
                        && ZONE_KEYS.contains(test.path("key").asText()));
  }

  /** A node's only field that a term may test is its name. */
  private boolean isMet(JsonNode term, Predicate<ApiObject> stays) {
    return !api.list(
            Kind.NODE,
            "",
            Selectors.text(term),
            node ->
                stays.test(node)
                    && term.path("matchFields")
                        .valueStream()
                        .allMatch(
                            test ->
                                test.at("/values/0").asText().equals(node.name())
                                    == test.path("operator").asText().equals("In")))
        .isEmpty();
  }
}
