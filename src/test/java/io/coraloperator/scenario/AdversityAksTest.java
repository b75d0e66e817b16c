package io.coraloperator.scenario;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.SmallChart;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

@SmallChart
class AdversityAksTest extends AksTest {
  /** Longer than the deadline of a call, so that none expires on its way. */
  private static final Duration TOKEN_LIFETIME = Duration.ofMinutes(2);

  private Disturbances disturbances() {
    return new Disturbances(
        sandbox,
        () -> {
          // The shared role outlasts a disconnect, so it is taken away for both runs to create it.
          tenant.customRoles().forEach(role -> tenant.delete(role.path("id").asText()));
          target.close();
          target = leaseTarget();
          prod = tenant.addCluster(tenant.newSubscription(), "Fleet", "Prod", target);
          addLoweredPool("work");
          return new Disturbances.Scene(() -> connect(prod), target, this::cloudState);
        });
  }

  private String cloudState() {
    // Until Azure shows the last write, and every short-lived token has expired.
    SandboxClock.advanceTo(SandboxClock.now().plus(TOKEN_LIFETIME));
    return List.of(
            tenant
                .get(prod.agentIdentityId())
                .map(
                    identity ->
                        List.of(
                            identity.path("tags"),
                            credentialNames(),
                            new TreeSet<>(prod.agentActions()))),
            tenant.roleAssignments(prod.subscriptionId()).size(),
            tenant.customRoles().size(),
            scopes(V2),
            prod.pool("work").path("minCount"),
            prod.pool("work").path("tags").size())
        .toString()
        .replace(prod.subscription(), "SUBSCRIPTION");
  }

  @Test
  void aKillAfterEachWriteChangesNothing() {
    disturbances().killAfterEachWrite();
  }

  @Test
  void seededFaultsAndExpiringTokensChangeNothing() {
    tenant.behaviour().tokenLifetime = TOKEN_LIFETIME;

    disturbances().badWeather(Long.getLong("seed", 1));
  }
}
