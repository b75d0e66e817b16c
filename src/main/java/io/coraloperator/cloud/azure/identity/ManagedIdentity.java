package io.coraloperator.cloud.azure.identity;

import com.azure.resourcemanager.msi.fluent.models.IdentityInner;
import io.coraloperator.cloud.Tags;
import java.util.Map;

/** A user-assigned managed identity. Its tags are looked up in any letter case. */
public record ManagedIdentity(
    String name, String clientId, String principalId, Map<String, String> tags) {

  static ManagedIdentity of(IdentityInner identity) {
    return new ManagedIdentity(
        identity.name(),
        identity.clientId().toString(),
        identity.principalId().toString(),
        Tags.anyCase(identity.tags()));
  }
}
