package io.coraloperator.cloud.azure.identity;

import com.azure.resourcemanager.msi.fluent.ManagedServiceIdentityClient;
import com.azure.resourcemanager.msi.fluent.models.FederatedIdentityCredentialInner;
import com.azure.resourcemanager.msi.fluent.models.IdentityInner;
import com.azure.resourcemanager.msi.models.IdentityUpdate;
import io.coraloperator.cloud.azure.Arm;
import io.coraloperator.cloud.azure.Scopes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The user-assigned identities of one resource group, and their federated credentials. */
public final class ManagedIdentities {
  private static final String IDENTITY = "Microsoft.ManagedIdentity/userAssignedIdentities";
  private static final String CREDENTIAL = IDENTITY + "/federatedIdentityCredentials";

  private final Arm arm;
  private final ManagedServiceIdentityClient client;
  private final String group;
  private final String groupScope;

  public ManagedIdentities(Arm arm, ManagedServiceIdentityClient client, String group) {
    this.arm = arm;
    this.client = client;
    this.group = group;
    groupScope = Scopes.ofSubscription(client.getSubscriptionId()) + "/resourceGroups/" + group;
  }

  public Optional<ManagedIdentity> find(String name) {
    var read = client.getUserAssignedIdentities().getByResourceGroupAsync(group, name);
    return arm.find(IDENTITY + "/read", groupScope, read).map(ManagedIdentity::of);
  }

  public ManagedIdentity create(String name, String location, Map<String, String> tags) {
    var identity = new IdentityInner().withLocation(location).withTags(tags);
    var write = client.getUserAssignedIdentities().createOrUpdateAsync(group, name, identity);
    return ManagedIdentity.of(arm.call(IDENTITY + "/write", groupScope, write));
  }

  public void replaceTags(String name, Map<String, String> tags) {
    var update = new IdentityUpdate().withTags(tags);
    arm.run(
        IDENTITY + "/write",
        groupScope,
        client.getUserAssignedIdentities().updateAsync(group, name, update));
  }

  /** Its federated credentials go with it; its role assignments do not. */
  public void delete(String name) {
    arm.delete(
        IDENTITY + "/delete",
        groupScope,
        client.getUserAssignedIdentities().deleteAsync(group, name));
  }

  public List<FederatedCredential> credentials(String identity) {
    var list =
        client
            .getFederatedIdentityCredentials()
            .listAsync(group, identity)
            .map(c -> new FederatedCredential(c.name(), c.issuer(), c.subject(), c.audiences()));
    return arm.find(CREDENTIAL + "/read", groupScope, list.collectList()).orElse(List.of());
  }

  public void putCredential(String identity, FederatedCredential credential) {
    var body =
        new FederatedIdentityCredentialInner()
            .withIssuer(credential.issuer())
            .withSubject(credential.subject())
            .withAudiences(credential.audiences());
    arm.run(
        CREDENTIAL + "/write",
        groupScope,
        client
            .getFederatedIdentityCredentials()
            .createOrUpdateAsync(group, identity, credential.name(), body));
  }

  public void deleteCredential(String identity, String name) {
    arm.delete(
        CREDENTIAL + "/delete",
        groupScope,
        client.getFederatedIdentityCredentials().deleteAsync(group, identity, name));
  }
}
