package io.coraloperator.cloud.oci;

/**
 * One call to OCI, as an error names it.
 *
 * @param right what a policy must grant for it: "manage cluster-node-pools"
 */
public record Operation(String name, String subject, String right) {
  @Override
  public String toString() {
    return name + " on " + subject;
  }
}
