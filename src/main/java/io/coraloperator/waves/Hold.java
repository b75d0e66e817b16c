package io.coraloperator.waves;

/** Why a change may not start yet. */
public record Hold(Kind kind, String message) {
  /** What would end the wait. */
  public enum Kind {
    /** The members before it, or a place in its wave. */
    TURN,
    /** The clock: a soak or a window. */
    TIME,
    /** Ten minutes for manifests that may yet come, or an approval. */
    MANIFESTS,
    APPROVAL,
    SUSPENSION,
    HALT
  }

  public boolean approvable() {
    return kind == Kind.APPROVAL || kind == Kind.MANIFESTS;
  }
}
