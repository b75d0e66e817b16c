package io.coraloperator.cloud.azure.identity;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.authorization.fluent.RoleDefinitionsClient;
import com.azure.resourcemanager.authorization.fluent.models.PermissionInner;
import com.azure.resourcemanager.authorization.fluent.models.RoleDefinitionInner;
import com.azure.resourcemanager.resources.fluent.SubscriptionsClient;
import com.azure.resourcemanager.resources.models.SubscriptionState;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.cloud.azure.Arm;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.cloud.azure.Transport;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.StillWaiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The custom roles of one tenant. A role's name is unique in the tenant, yet the role shows only at
 * its own scopes, and a write replaces all of them with no etag to guard it.
 */
public final class RoleDefinitions {
  private static final String TYPE = "Microsoft.Authorization/roleDefinitions";

  private final Arm arm;
  private final RoleDefinitionsClient client;
  private final Supplier<SubscriptionsClient> subscriptions;
  private final ReentrantLock writing = new ReentrantLock();

  /** By name: a scope at which the role was seen, to spare the search of every subscription. */
  private final Map<String, String> lastSeenAt = new ConcurrentHashMap<>();

  /** By GUID: the scopes last written, for as long as a read may still lack them. */
  private final Cache<String, List<String>> written =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  public RoleDefinitions(
      Arm arm, RoleDefinitionsClient client, Supplier<SubscriptionsClient> subscriptions) {
    this.arm = arm;
    this.client = client;
    this.subscriptions = subscriptions;
  }

  /** None if the scope is gone. */
  public List<RoleDefinition> assignableAt(String scope) {
    var list = client.listAsync(Scopes.path(scope), "type eq 'CustomRole'").map(RoleDefinition::of);
    return arm.find(TYPE + "/read", scope, list.collectList()).orElse(List.of());
  }

  /** Looks in each subscription that can be read. A role missed here is met when it is created. */
  public Optional<RoleDefinition> search(String name) {
    return Optional.ofNullable(lastSeenAt.get(name))
        .flatMap(scope -> tryAt(scope, name))
        .or(() -> subscriptionScopes().stream().flatMap(s -> tryAt(s, name).stream()).findFirst());
  }

  /**
   * Reads the role afresh and writes what the function makes of it, one caller at a time. Another
   * process can still overwrite the result, so callers read it back.
   */
  public void update(
      String name, String scope, Function<Optional<RoleDefinition>, RoleDefinition> shape) {
    lockForWriting(name);
    try {
      Optional<RoleDefinition> before = at(scope, name).or(() -> search(name));
      RoleDefinition after = shape.apply(before);
      if (!before.equals(Optional.of(after))) {
        put(after.withScopes(requireNonNullElse(written.getIfPresent(after.guid()), List.of())));
      }
    } finally {
      writing.unlock();
    }
  }

  private void put(RoleDefinition role) {
    var body =
        new RoleDefinitionInner()
            .withRoleName(role.name())
            .withDescription(role.description())
            .withRoleType("CustomRole")
            .withPermissions(List.of(new PermissionInner().withActions(role.actions())))
            .withAssignableScopes(role.scopes());
    String scope = role.scopes().getFirst();
    arm.run(
        TYPE + "/write",
        scope,
        client
            .createOrUpdateAsync(Scopes.path(scope), role.guid(), body)
            .onErrorMap(Arm.hasCode("RoleDefinitionWithSameNameExists"), _ -> outOfSight(role)));
    written.put(role.guid(), role.scopes());
    lastSeenAt.put(role.name(), scope);
  }

  private static StillWaiting outOfSight(RoleDefinition role) {
    return new StillWaiting(
        "The tenant has a role named \"%s\", but no subscription that the account can read shows it. A new role takes minutes to show. If this lasts, add this cluster's subscription to the role's assignable scopes."
            .formatted(role.name()));
  }

  private Optional<RoleDefinition> at(String scope, String name) {
    var found =
        assignableAt(scope).stream().filter(r -> r.name().equalsIgnoreCase(name)).findFirst();
    found.ifPresent(_ -> lastSeenAt.put(name, scope));
    return found;
  }

  private Optional<RoleDefinition> tryAt(String scope, String name) {
    return switch (Read.optional(() -> at(scope, name))) {
      case Read.Found(RoleDefinition role) -> Optional.of(role);
      case Read.Absent<RoleDefinition> _ -> Optional.empty();
      // A subscription that is denied or throttled must not hold up the others. No second role
      // can come of it, since Azure refuses a name that the tenant has.
      case Read.Failed<RoleDefinition> _ -> Optional.empty();
    };
  }

  private List<String> subscriptionScopes() {
    var enabled =
        subscriptions
            .get()
            .listAsync()
            .filter(subscription -> subscription.state() == SubscriptionState.ENABLED)
            .map(subscription -> Scopes.ofSubscription(subscription.subscriptionId()));
    return arm.call("Microsoft.Resources/subscriptions/read", "/", enabled.collectList());
  }

  private void lockForWriting(String name) {
    try {
      if (writing.tryLock(Transport.DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
        return;
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
    throw new StillWaiting("Waiting for other clusters to finish with the role \"" + name + "\".");
  }
}
