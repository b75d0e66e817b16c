package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;

/** A YAML document of Helm values, kept in the resource's own namespace. */
public record ValuesSource(
    @Required @JsonPropertyDescription("Secret or ConfigMap.") Kind kind,
    @Required
        @Pattern(Api.NAME)
        @Size(max = 253)
        @JsonPropertyDescription("The object's name, in this namespace.")
        String name,
    @Default("values.yaml") @JsonPropertyDescription("The key that holds the YAML.") String key) {

  /** What holds the values. Those from a Secret are never shown. */
  public enum Kind {
    @JsonProperty("Secret")
    SECRET,
    @JsonProperty("ConfigMap")
    CONFIG_MAP;

    public Class<? extends HasMetadata> type() {
      return this == SECRET ? Secret.class : ConfigMap.class;
    }
  }
}
