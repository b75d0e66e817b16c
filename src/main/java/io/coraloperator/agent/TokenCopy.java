package io.coraloperator.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.Step;
import io.coraloperator.yaml.Yaml;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The operator's copy of the connect token in the cluster. Its annotations outlast a crash and a
 * lost status.
 */
final class TokenCopy {
  static final String KEY = "bootstrap-token";
  private static final String DELIVERED_AT = Api.GROUP + "/delivered-at";
  private static final String RESTART_DUE = Api.GROUP + "/restart-due";

  /** The fingerprint of the credential that the agent had when it was given this token. */
  private static final String REPLACES = Api.GROUP + "/replaces-credential";

  static final String NO_CREDENTIAL = "none";

  private final LiveObjects live;
  private final InstantSource clock;
  private final Release release;
  private final Redactor redactor;
  private final Optional<String> request;

  TokenCopy(InstalledAgent agent, Redactor redactor) {
    this.live = agent.live;
    this.clock = agent.cluster::now;
    this.release = agent.release;
    this.redactor = redactor;
    this.request = agent.cluster.resource().annotation(Api.REENROL_AT);
  }

  boolean exists() {
    return live.get(AgentObjects.TOKEN).isPresent();
  }

  Optional<String> token() {
    return live.get(AgentObjects.TOKEN)
        .flatMap(copy -> AgentObjects.secretValue(copy, KEY, redactor));
  }

  boolean holds(String token) {
    return token().equals(Optional.of(token));
  }

  /** Empty for a copy that release 0.1.0 made. */
  Optional<String> replacedCredential() {
    return annotation(REPLACES);
  }

  boolean deliveredAfter(Instant time) {
    return annotation(DELIVERED_AT).filter(at -> at.compareTo(time.toString()) > 0).isPresent();
  }

  /** Whether the resource asks to enrol again, and no delivery has answered that yet. */
  boolean reenrolmentAsked() {
    return request.isPresent() && !request.map(AgentObjects::fingerprint).equals(answered());
  }

  /** The fingerprint of the last request that a delivery answered, even if the copy is gone. */
  Optional<String> answered() {
    return annotation(Api.REENROL_AT)
        .map(AgentObjects::fingerprint)
        .or(() -> release.mark(Mark.REENROLLED));
  }

  Change deliver(String token, boolean restart) {
    boolean replacing = exists();
    ObjectNode secret = Yaml.JSON.createObjectNode().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("data").put(KEY, token.getBytes(UTF_8));
    secret
        .putObject("metadata")
        .put("name", AgentObjects.TOKEN.name())
        .putObject("labels")
        .put("app.kubernetes.io/managed-by", Api.OPERATOR);
    ObjectNode annotations =
        secret.withObject("/metadata/annotations").put(DELIVERED_AT, clock.instant().toString());
    annotations.put(
        REPLACES,
        Credential.read(live, redactor)
            .map(held -> AgentObjects.fingerprint(held.value()))
            .orElse(NO_CREDENTIAL));
    request.ifPresent(answered -> annotations.put(Api.REENROL_AT, answered));
    if (restart) {
      annotations.put(RESTART_DUE, "true");
    }
    return new Change(
            replacing ? Change.Action.UPDATE : Change.Action.CREATE,
            toString(),
            List.of(FieldChange.of(KEY, replacing ? FieldChange.HIDDEN : null, FieldChange.HIDDEN)),
            () -> live.apply(AgentObjects.TOKEN, secret, Api.OPERATOR))
        .needingNoWave();
  }

  /** A running pod does not see a replaced token. */
  Step restartStep(Restart restart) {
    return new Step(
        "the restart for a new token",
        () -> {
          if (annotation(RESTART_DUE).isEmpty()) {
            return Finding.FINE;
          }
          Change done =
              Change.update(
                  toString(),
                  List.of(FieldChange.of(RESTART_DUE, true, null)),
                  () -> live.patch(AgentObjects.TOKEN, AgentObjects.annotate(RESTART_DUE, null)));
          String cause = AgentObjects.fingerprint(token().orElse(""));
          return Finding.needed(
              Stream.concat(restart.once("token", cause).stream(), Stream.of(done))
                  .map(Change::needingNoWave)
                  .toList());
        });
  }

  private Optional<String> annotation(String name) {
    return live.get(AgentObjects.TOKEN).flatMap(copy -> AgentObjects.annotation(copy, name));
  }

  @Override
  public String toString() {
    return live.describe(AgentObjects.TOKEN);
  }
}
