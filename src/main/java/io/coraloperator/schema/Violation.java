package io.coraloperator.schema;

/**
 * One reason for which the API server would refuse a manifest.
 *
 * @param field as in spec.taints[0].key
 */
public record Violation(String field, String message) {
  static String child(String field, String key) {
    return field.isEmpty() ? key : field + "." + key;
  }

  @Override
  public String toString() {
    return field + ": " + message;
  }
}
