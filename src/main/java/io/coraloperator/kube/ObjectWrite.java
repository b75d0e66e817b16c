package io.coraloperator.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** One way of bringing an object to what is declared. */
public record ObjectWrite(Way way, ObjectNode object, String manager) {
  /** How the object is sent. */
  public enum Way {
    /** Server-side apply, taking the fields from whoever holds them. */
    APPLY,
    /** A new object. */
    CREATE,
    /** The whole object, at the resource version that it names. */
    REPLACE
  }
}
