package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.IgnoredDrift;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.SecretKeyRef;
import io.coraloperator.api.ValuesSource;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Coral's agent in a cluster. */
@ValidationRule(
    value = "self.controlPlaneUrl.matches(r'" + AgentSpec.CONTROL_PLANE_URL + "')",
    message = "controlPlaneUrl must be an https:// URL, with no user, query or spaces")
public record AgentSpec(
    @Required
        @Size(max = 2048)
        @JsonPropertyDescription("The URL of Coral's control plane, from the console.")
        String controlPlaneUrl,
    @JsonPropertyDescription(
            "A Secret with a connect token, under the key token. Needed only until the agent has enrolled.")
        @Nullable SecretKeyRef connectTokenSecretRef,
    @Required @JsonPropertyDescription("The agent's Helm chart.") AgentChart chart,
    @JsonPropertyDescription(
            "Lets the agent lower node pool minimums. Unset, an adopted cluster keeps what it has and any other gets true.")
        @Nullable Boolean lowerMinimums,
    @JsonPropertyDescription(
            "Helm values, laid over valuesFrom. Values that the operator owns are refused.")
        @SchemaFrom(type = ObjectNode.class)
        @Nullable InlineValues values,
    @Default("[]")
        @Size(max = 32)
        @JsonPropertyDescription("Secrets and ConfigMaps with Helm values; later ones win.")
        List<ValuesSource> valuesFrom,
    @Size(max = 64) @JsonPropertyDescription(IgnoredDrift.DESCRIPTION)
        @Nullable List<IgnoredDrift> ignoreDrift,
    @JsonPropertyDescription(
            "Takes over an agent that has no Helm release, such as zoorikctl's or Argo CD's. It keeps its credential, so no token is needed; its pods may restart.")
        @Nullable Boolean adopt,
    @JsonPropertyDescription(
            "Makes an adopted cloud identity the operator's own, for good: it then loses all rights that are not declared, and is deleted on disconnect.")
        @Nullable Boolean ownIdentity) {
  /**
   * The annotation of the agent's service account by which the operator restarts it for a new
   * configuration.
   */
  public static final String CONFIGURATION = Api.GROUP + "/configuration";

  /** Plain http is for loopback alone. */
  public static final String CONTROL_PLANE_URL =
      "^(https://[^\\s/@?#]+|http://(localhost|127([.][0-9]{1,3}){3})(:[0-9]+)?)(/[^\\s?#]*)?$";
}
