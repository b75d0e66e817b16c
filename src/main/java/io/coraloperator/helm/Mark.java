package io.coraloperator.helm;

import io.coraloperator.api.Api;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A fact that a later reconcile needs, kept in a label on Helm's record of a release. Helm copies
 * labels to the next revision, so a mark outlasts upgrades, and it outlasts the resource and its
 * status.
 */
public enum Mark {
  /** What the operator manages the release as: "agent", or an add-on's name. */
  PURPOSE,
  /** The latest revision seen rolled out, which is never rolled back. */
  ROLLED_OUT,
  /** A rollback's revision, once the manifest has asked for just what it has. */
  ACCEPTED,
  /** The revision whose marks these are, since a rollback brings back an older one's labels. */
  MARKED,
  /** A revision's number, and the fingerprints of the texts from which it has its values. */
  VALUES,

  /** The fingerprint of the connect token that the agent has used up. */
  SPENT_TOKEN,
  /** The fingerprint of the last request to enrol again that was carried out. */
  REENROLLED,
  /** Whether the agent's adopted identity could lower minimums. */
  ADOPTED_LOWERING,
  /** How the agent's pod got its adopted IAM role. */
  ADOPTED_IDENTITY,
  /** The client id of the agent's managed identity. */
  CLIENT_ID,
  /** The GUID of the Azure role that the agent holds for Coral. */
  ROLE_DEFINITION,
  /** How the agent's values were fitted to the cluster at its install. */
  FITTED,
  /** How far the take-over of an agent that had no release has come. */
  TAKE_OVER;

  /** The {@link #PURPOSE} of Coral's agent. */
  public static final String AGENT = "agent";

  String label() {
    return Api.GROUP + "/" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static Map<Mark, String> in(Map<String, String> labels) {
    return Stream.of(values())
        .filter(mark -> labels.containsKey(mark.label()))
        .collect(
            Collectors.toUnmodifiableMap(
                mark -> mark, mark -> labels.getOrDefault(mark.label(), "")));
  }
}
