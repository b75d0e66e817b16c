package io.coraloperator.engine;

import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only writes that the operator makes to a user's resource: finalizers and status. */
final class ResourceWriter {
  private final KubernetesClient management;
  private Reported latest;

  ResourceWriter(KubernetesClient management, Reported resource) {
    this.management = management;
    this.latest = resource;
  }

  /** Whether the resource has gone with its last finalizer. */
  boolean gone() {
    return latest.isMarkedForDeletion() && latest.getFinalizers().isEmpty();
  }

  /**
   * Refused if the spec has changed since the pass read it, so no decision rests on an old spec.
   */
  void setFinalizer(String finalizer, boolean present) {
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

  void setStatus(Progress status) {
    if (!status.equals(latest.getStatus())) {
      patch(
          "status",
          new Operation("test", "/metadata/uid", latest.getMetadata().getUid()),
          new Operation("add", "/status", status));
    }
  }

  private void patch(@Nullable String subresource, Operation... operations) {
    try {
      latest =
          management
              .resource(latest)
              .subresource(subresource)
              .patch(
                  PatchContext.of(PatchType.JSON),
                  management.getKubernetesSerialization().asJson(operations));
    } catch (KubernetesClientException e) {
      Reported now = management.resource(latest).get();
      if (now == null
          || !now.getMetadata()
              .getResourceVersion()
              .equals(latest.getMetadata().getResourceVersion())) {
        throw new Superseded();
      }
      throw e;
    }
  }

  record Operation(String op, String path, Object value) {}
}
