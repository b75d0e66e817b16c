package io.coraloperator.api;

import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A kind to which the operator gives conditions and events. */
// Without this, HasMetadata's deserializer is inherited, and calls itself without end.
@JsonDeserialize(using = JsonDeserializer.None.class)
public interface Reported extends HasMetadata {
  @Nullable Progress getStatus();

  /** What a person last asked of a resource: an edit, or a new value of the annotation. */
  record Request(long generation, Optional<String> reconcileAt) {}

  default Request request() {
    return new Request(
        getMetadata().getGeneration(),
        annotation(Api.RECONCILE_AT).filter(value -> !value.isEmpty()));
  }

  /** Whether status does not describe the latest spec yet. */
  default boolean hasNewSpec() {
    Progress last = getStatus();
    return last == null || !getMetadata().getGeneration().equals(last.observedGeneration());
  }

  /** Whether status does not answer the latest request yet. */
  default boolean hasNewRequest() {
    Progress last = getStatus();
    return last == null
        || hasNewSpec()
        || !request().reconcileAt().equals(Optional.ofNullable(last.lastHandledReconcileAt()));
  }

  default Optional<String> annotation(String name) {
    return Optional.ofNullable(getMetadata().getAnnotations().get(name));
  }

  /** The entries of {@link Api#APPROVE}. */
  default Set<String> approvals() {
    return Set.copyOf(
        List.of(
            StringUtils.split(
                annotation(Api.APPROVE).orElse("").toLowerCase(Locale.ROOT), ", \t\r\n")));
  }

  /** For example {@code fleet/prod-eu}, or the name alone for a kind with no namespace. */
  default String qualifiedName() {
    String namespace = getMetadata().getNamespace();
    return (namespace == null ? "" : namespace + "/") + getMetadata().getName();
  }
}
