package io.coraloperator.cloud;

/** Whose an object is, going by its tags. */
public enum Ownership {
  /** Made by the operator, or about to be: kept exactly as declared, and removed with its owner. */
  MADE,
  /** Tagged for this cluster by Terraform or zoorikctl: added to, and never deleted. */
  ADOPTED,
  /** Anyone else's: never written to. */
  FOREIGN
}
