package io.coraloperator.preview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.Managed;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterSpec;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.schema.KindSchema;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Makes of a manifest the object that kubectl apply would leave. Only its spec, labels and
 * annotations count.
 */
record AsApplied(LiveNamespace namespace, KubernetesSerialization serialization, Instant now) {
  /** The version of a ConfigMap that differs from the stored one. */
  static final String PROPOSED = "proposed";

  /** {@code base} says which labels and annotations the manifest has dropped. */
  <T extends HasMetadata> T resource(
      Class<T> kind,
      ObjectNode manifest,
      Optional<? extends HasMetadata> live,
      Optional<ObjectNode> base) {
    ObjectNode object = live.map(this::json).orElseGet(() -> fresh(manifest));
    JsonNode spec =
        KindSchema.of(manifest.path("kind").asText())
            .orElseThrow()
            .withDefaults(manifest)
            .path("spec");
    JsonNode before = object.path("spec");
    object.set("spec", spec);
    ObjectNode metadata = object.withObjectProperty("metadata");
    for (String field : List.of("labels", "annotations")) {
      ObjectNode texts = metadata.withObjectProperty(field);
      base.ifPresent(
          earlier ->
              earlier.path("metadata").path(field).forEachEntry((key, _) -> texts.remove(key)));
      manifest
          .path("metadata")
          .path(field)
          .forEachEntry((key, value) -> texts.put(key, value.asText("")));
    }
    T applied = serialization.convertValue(object, kind);
    if (live.isEmpty()) {
      return applied instanceof Managed managed ? standingBy(kind, object, managed) : applied;
    }
    if (!json(applied).path("spec").equals(before)) {
      applied.getMetadata().setGeneration(applied.getMetadata().getGeneration() + 1);
    }
    return applied;
  }

  <T extends HasMetadata> T deleted(Class<T> kind, T live) {
    T copy = serialization.convertValue(json(live), kind);
    copy.getMetadata().setDeletionTimestamp(time());
    copy.getMetadata().setGeneration(copy.getMetadata().getGeneration() + 1);
    return copy;
  }

  ConfigMap configMap(String name, ObjectNode manifest) {
    Map<String, String> data =
        manifest
            .path("data")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText("")));
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace(namespace.name)
        .withName(name)
        .withUid(PROPOSED)
        .withResourceVersion(PROPOSED)
        .endMetadata()
        .withData(data)
        .build();
  }

  ObjectNode json(HasMetadata object) {
    return serialization.convertValue(object, ObjectNode.class);
  }

  private ObjectNode fresh(ObjectNode manifest) {
    ObjectNode object = manifest.deepCopy().retain("apiVersion", "kind");
    object
        .putObject("metadata")
        .put("namespace", namespace.name)
        .put("name", manifest.at("/metadata/name").asText())
        .put(
            "uid",
            PROPOSED
                + " "
                + manifest.path("kind").asText()
                + manifest.at("/metadata/name").asText())
        .put("resourceVersion", "0")
        .put("generation", 1)
        .put("creationTimestamp", time());
    return object;
  }

  /** As after its first reconcile, so that the claims show a rename as the hand-over that it is. */
  private <T extends HasMetadata> T standingBy(Class<T> kind, ObjectNode object, Managed resource) {
    Optional<CoralCluster> cluster =
        Optional.ofNullable(resource instanceof CoralCluster own ? own : null);
    Optional<String> uid =
        cluster.flatMap(
            own ->
                namespace.clusters().stream()
                    .filter(other -> leadToTheSame(own.getSpec(), other.getSpec()))
                    .flatMap(other -> other.claim().map(ClaimRecord::clusterUid).stream())
                    .findFirst());
    object
        .putObject("status")
        .set(
            "claim",
            Yaml.JSON.valueToTree(
                new ClaimRecord(
                    ClaimRecord.State.STANDBY,
                    time(),
                    cluster
                        .flatMap(own -> own.getSpec().clusterId())
                        .map(ClusterId::key)
                        .orElse(null),
                    uid.orElse(null),
                    null)));
    return serialization.convertValue(object, kind);
  }

  private static boolean leadToTheSame(ClusterSpec one, ClusterSpec other) {
    return (one.kubeconfigSecretRef() != null
            && one.kubeconfigSecretRef().equals(other.kubeconfigSecretRef()))
        || (one.clusterId().isPresent()
            && one.clusterId().map(ClusterId::key).equals(other.clusterId().map(ClusterId::key)));
  }

  private String time() {
    return now.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
