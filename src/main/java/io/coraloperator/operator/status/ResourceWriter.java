package io.coraloperator.operator.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StaleView;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The only writes that the operator makes to a user's resource: finalizers, status and two
 * annotations.
 */
public final class ResourceWriter {
  private final KubernetesClient management;
  private Reported latest;
  private boolean readOnly;

  public ResourceWriter(KubernetesClient management, Reported resource) {
    this.management = management;
    this.latest = resource;
  }

  public ResourceWriter readOnly() {
    var copy = new ResourceWriter(management, latest);
    copy.readOnly = true;
    return copy;
  }

  /** The resource after the last write. */
  public Reported latest() {
    return latest;
  }

  /** Whether the resource has gone with its last finalizer. */
  public boolean gone() {
    return latest.isMarkedForDeletion() && latest.getFinalizers().isEmpty();
  }

  /**
   * Refused if the spec has changed since the reconcile read it, so no decision rests on an old
   * spec.
   */
  public void setFinalizer(String finalizer, boolean present) {
    if (latest.hasFinalizer(finalizer) == present) {
      return;
    }
    List<String> finalizers =
        Stream.concat(
                latest.getFinalizers().stream().filter(other -> !other.equals(finalizer)),
                present ? Stream.of(finalizer) : Stream.empty())
            .toList();
    patch(
        null,
        new Operation("test", "/metadata/uid", latest.getMetadata().getUid()),
        new Operation("test", "/metadata/generation", latest.getMetadata().getGeneration()),
        new Operation(
            "test",
            "/metadata/finalizers",
            latest.getFinalizers().isEmpty() ? Yaml.JSON.nullNode() : latest.getFinalizers()),
        new Operation("add", "/metadata/finalizers", finalizers));
  }

  public void setStatus(Progress status) {
    if (!status.equals(latest.getStatus())) {
      patch(
          "status",
          new Operation("test", "/metadata/uid", latest.getMetadata().getUid()),
          new Operation("add", "/status", status));
    }
  }

  /** For a status that several shards may write. Refused after anyone else's write. */
  public void setStatusUnlessChanged(Progress status) {
    if (!status.equals(latest.getStatus())) {
      patch(
          "status",
          new Operation(
              "test", "/metadata/resourceVersion", latest.getMetadata().getResourceVersion()),
          new Operation("add", "/status", status));
    }
  }

  /** The same for the conditions alone. The claim and all other records stay. */
  public void setConditionsUnlessChanged(CommonStatus summary) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch.putObject("metadata").put("resourceVersion", latest.getMetadata().getResourceVersion());
    patch
        .putObject("status")
        .put("observedGeneration", summary.observedGeneration())
        .set("conditions", Yaml.JSON.valueToTree(summary.conditions()));
    patch("status", PatchType.JSON_MERGE, patch.toString());
  }

  /** Writes one field of status ahead of the rest, for other resources to see. */
  public void setStatusField(String name, Object value) {
    patch(
        "status",
        new Operation("test", "/metadata/uid", latest.getMetadata().getUid()),
        new Operation("test", "/metadata/generation", latest.getMetadata().getGeneration()),
        latest.getStatus() == null
            ? new Operation("add", "/status", Map.of(name, value))
            : new Operation("add", "/status/" + name, value));
    if (!Yaml.JSON.valueToTree(latest.getStatus()).has(name)) {
      throw new Problem(
          Reason.INTERNAL_ERROR,
          "The CRDs are older than the operator, and have no status.%s. Apply those of this version."
              .formatted(name));
    }
  }

  /** A null value takes the annotation off. */
  public void setAnnotation(String name, @Nullable String value) {
    if (!latest.annotation(name).equals(Optional.ofNullable(value))) {
      ObjectNode patch = Yaml.JSON.createObjectNode();
      patch
          .putObject("metadata")
          .put("resourceVersion", latest.getMetadata().getResourceVersion())
          .putObject("annotations")
          .put(name, value);
      patch(null, PatchType.JSON_MERGE, patch.toString());
    }
  }

  private void patch(@Nullable String subresource, Operation... operations) {
    patch(subresource, PatchType.JSON, management.getKubernetesSerialization().asJson(operations));
  }

  private void patch(@Nullable String subresource, PatchType type, String body) {
    if (readOnly) {
      throw new IllegalStateException("A plan tried to write to " + latest.qualifiedName());
    }
    try {
      latest =
          management.resource(latest).subresource(subresource).patch(PatchContext.of(type), body);
    } catch (KubernetesClientException e) {
      Reported now = management.resource(latest).get();
      if (now == null
          || !now.getMetadata()
              .getResourceVersion()
              .equals(latest.getMetadata().getResourceVersion())) {
        throw new StaleView();
      }
      throw e;
    }
  }

  record Operation(String op, String path, Object value) {}
}
