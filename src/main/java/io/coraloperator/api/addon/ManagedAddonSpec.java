package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.InlineValues;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** An add-on that EKS installs and upgrades. */
@ValidationRule(
    value = "self.name == oldSelf.name",
    message = "name cannot change; create another CoralAddon")
@ValidationRule(
    value =
        "!has(self.version) || self.version.matches('^(default|latest|v[0-9][0-9A-Za-z.+-]*)$')",
    message = "version must be default, latest, or an exact version such as v1.12.3-eksbuild.1")
public record ManagedAddonSpec(
    @JsonPropertyDescription("The add-on's name in EKS, such as coredns. Immutable.")
        @Required
        @Pattern(Api.NAME)
        @Size(max = 100)
        String name,
    @JsonPropertyDescription(
            "An exact version, default (the one EKS marks for the cluster's Kubernetes version) or latest. Unset, a new add-on gets the default and an installed one keeps what it has.")
        @Size(max = 100)
        @Nullable String version,
    @JsonPropertyDescription(
            "The add-on's configuration, checked against its version's schema before any write.")
        @SchemaFrom(type = ObjectNode.class)
        @Nullable InlineValues configuration,
    @JsonPropertyDescription(
            "What EKS does with fields that were edited in the cluster: None fails, Overwrite resets them, Preserve keeps them on update.")
        @Default("None")
        Conflicts resolveConflicts,
    @JsonPropertyDescription(
            "The service account that gets role.arn by Pod Identity. By default, the one that EKS names for the add-on.")
        @Pattern(Api.NAME)
        @Size(max = 253)
        @Nullable String serviceAccount) {
  /** EKS's resolveConflicts. */
  public enum Conflicts {
    @JsonProperty("None")
    NONE,
    @JsonProperty("Overwrite")
    OVERWRITE,
    @JsonProperty("Preserve")
    PRESERVE
  }
}
