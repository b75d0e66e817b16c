package io.coraloperator.operator.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.Reported;
import io.coraloperator.operator.schedule.Timer;
import io.coraloperator.plan.Change;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jboss.logging.Logger;

/**
 * Tells a resource's story in Kubernetes events and in the log. Texts arrive with secrets hidden.
 */
@Singleton
public final class Events {
  private static final Logger LOG = Logger.getLogger(Events.class);
  private static final int LONGEST_MESSAGE = 1024;

  private final KubernetesClient management;
  private final InstantSource clock;
  private final Timer timer;

  Events(KubernetesClient management, InstantSource clock, Timer timer) {
    this.clock = clock;
    this.timer = timer;
    this.management = management;
  }

  public void changed(
      Reported resource, Change.Action action, PlannedChange change, boolean drift) {
    String fields =
        requireNonNullElse(change.fields(), List.<FieldChange>of()).stream()
            .map(FieldChange::toString)
            .collect(joining("; "));
    String message =
        action.done + " " + change.object() + (fields.isEmpty() ? "" : " (" + fields + ")");
    post(
        resource,
        drift || action == Change.Action.ROLL_BACK,
        drift ? "DriftRepaired" : action.done,
        message);
  }

  public void post(Reported resource, boolean warning, String reason, String message) {
    LOG.logf(
        warning ? Logger.Level.WARN : Logger.Level.INFO,
        "%s %s: %s: %s",
        resource.getKind(),
        resource.qualifiedName(),
        reason,
        message);
    ObjectMeta meta = resource.getMetadata();
    Instant now = clock.instant();
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    var event =
        new EventBuilder()
            .withNewMetadata()
            // Events of one second are listed by name, so the name carries the time.
            .withName(
                "%s.%x".formatted(meta.getUid(), ChronoUnit.NANOS.between(Instant.EPOCH, now)))
            // Kubernetes keeps the events of a kind with no namespace in this one.
            .withNamespace(requireNonNullElse(meta.getNamespace(), "default"))
            .endMetadata()
            .withNewInvolvedObject()
            .withApiVersion(resource.getApiVersion())
            .withKind(resource.getKind())
            .withNamespace(meta.getNamespace())
            .withName(meta.getName())
            .withUid(meta.getUid())
            .endInvolvedObject()
            .withType(warning ? "Warning" : "Normal")
            .withReason(reason)
            .withMessage(StringUtils.abbreviate(message, LONGEST_MESSAGE))
            .withFirstTimestamp(time)
            .withLastTimestamp(time)
            .withCount(1)
            .withNewSource("coral-operator", null)
            .build();
    timer.after(
        Duration.ZERO,
        () -> {
          try {
            management.resource(event).create();
          } catch (KubernetesClientException refused) {
            // A namespace that is being deleted takes no events; the log has the line.
            LOG.debugf("Event not recorded: %s", refused.getMessage());
          }
        });
  }
}
