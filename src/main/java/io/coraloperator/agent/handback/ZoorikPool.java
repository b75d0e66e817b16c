package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Change;
import io.coraloperator.yaml.Yaml;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One of Zoorik's Karpenter NodePools, with the records of its drain. They go when it does. */
record ZoorikPool(ApiObject object) {
  static final String PROGRESS = Api.GROUP + "/drain";
  static final String APPS = Records.PREFIX + "disconnect-apps";

  /**
   * How far the drain has come.
   *
   * @param since when it began, which is also the time on the restarts that it makes
   * @param left the least work that has been seen left
   * @param movedAt when that was
   * @param stoppedFor why it gave up moving Deployments
   * @param request the fingerprint of the last requested reconcile when it began
   */
  record Progress(
      Instant since, int left, Instant movedAt, Optional<String> stoppedFor, String request) {
    static Progress begun(Instant now, String request) {
      return new Progress(now, Integer.MAX_VALUE, now, Optional.empty(), request);
    }

    Progress at(int less, Instant now) {
      return new Progress(since, less, now, Optional.empty(), request);
    }

    Progress stopped(String cause) {
      return new Progress(since, left, movedAt, Optional.of(cause), request);
    }

    String text() {
      return Yaml.JSON
          .createObjectNode()
          .put("since", since.toString())
          .put("left", left)
          .put("movedAt", movedAt.toString())
          .put("stoppedFor", stoppedFor.orElse(null))
          .put("request", request)
          .removeNulls()
          .toString();
    }
  }

  String name() {
    return object.name();
  }

  boolean isEmptied() {
    return object.deletedAt().isPresent() || object.at("/spec/replicas").asInt(-1) == 0;
  }

  Optional<Progress> progress() {
    JsonNode record = Records.json(object.annotation(PROGRESS).orElse(""));
    return Records.time(record.path("since").asText())
        .map(
            since ->
                new Progress(
                    since,
                    record.path("left").asInt(),
                    Records.time(record.path("movedAt").asText()).orElse(since),
                    Optional.ofNullable(record.path("stoppedFor").textValue()),
                    record.path("request").asText()));
  }

  /** The apps that were on it when it was emptied. */
  List<App> apps() {
    return Records.json(object.annotation(APPS).orElse(""))
        .valueStream()
        .map(entry -> App.of(entry, entry.path("namespace").asText()))
        .toList();
  }

  /** With no progress, the record is removed. */
  Change record(ObjectApi api, Optional<Progress> progress) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch
        .withObject("/metadata/annotations")
        .put(PROGRESS, progress.map(Progress::text).orElse(null));
    return Change.record(toString(), () -> api.patch(object, patch.toString()));
  }

  @Override
  public String toString() {
    return object.toString();
  }
}
