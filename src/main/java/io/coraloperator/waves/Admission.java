package io.coraloperator.waves;

import io.coraloperator.support.Text;

/** A rollout's leave for one member to start one change. Its status holds these as text. */
public record Admission(String member, String change) {
  /** In place of a change's name: the member's change takes an unfinished one back. */
  private static final String REVERT = "revert-";

  public static Admission of(String uid, String change) {
    return new Admission(Text.fingerprint(uid, 10), change);
  }

  public Admission asRevert() {
    return new Admission(member, REVERT + change);
  }

  public boolean isRevert() {
    return change.startsWith(REVERT);
  }

  @Override
  public String toString() {
    return member + ":" + change;
  }
}
