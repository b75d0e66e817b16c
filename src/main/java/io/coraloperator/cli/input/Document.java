package io.coraloperator.cli.input;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.schema.Validator;
import org.apache.commons.lang3.StringUtils;

/** One manifest of any kind, and the file that it is from. */
public record Document(String file, ObjectNode json) {
  /** Equal for two manifests of one object. The namespace is empty where none applies. */
  public record Key(String kind, String namespace, String name) {
    @Override
    public String toString() {
      return (kind + " " + (namespace.isEmpty() ? "" : namespace + "/") + name).strip();
    }
  }

  public String kind() {
    return json.path("kind").asText();
  }

  public String name() {
    return json.at("/metadata/name").asText("");
  }

  /** Whether it is, or was meant to be, of one of the operator's kinds. */
  public boolean isCoral() {
    return Validator.concerns(json);
  }

  public boolean isAccount() {
    return isCoral() && kind().equals(CoralAccount.class.getSimpleName());
  }

  public Key key(String defaultNamespace) {
    return new Key(
        kind(),
        isAccount()
            ? ""
            : StringUtils.defaultIfEmpty(
                json.at("/metadata/namespace").asText(""), defaultNamespace),
        name());
  }
}
