package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.plan.Redactor;
import java.util.Optional;

/** What the agent got for its connect token, and the Secret where it keeps that. */
record Credential(String value, ObjectNode secret) {
  /** The fingerprint of the credential that a disconnect has given up. */
  private static final String GIVEN_UP = Api.GROUP + "/given-up";

  private static final String REFUSED = Api.GROUP + "/disconnect-refused";

  static Optional<Credential> read(LiveObjects live, Redactor redactor) {
    return live.get(AgentObjects.CREDENTIAL)
        .flatMap(
            secret ->
                AgentObjects.secretValue(secret, "credential", redactor)
                    .map(value -> new Credential(value, secret)));
  }

  boolean givenUp() {
    return AgentObjects.annotation(secret, GIVEN_UP)
        .equals(Optional.of(AgentObjects.fingerprint(value)));
  }

  /** Whether the control plane refused to hear that it was given up. */
  boolean refused() {
    return AgentObjects.annotation(secret, REFUSED).isPresent();
  }

  void markGivenUp(LiveObjects live, boolean accepted) {
    ObjectNode patch = AgentObjects.annotate(REFUSED, accepted ? null : "true");
    patch.withObject("/metadata/annotations").put(GIVEN_UP, AgentObjects.fingerprint(value));
    live.patch(AgentObjects.CREDENTIAL, patch);
  }

  @Override
  public String toString() {
    return FieldChange.HIDDEN;
  }
}
