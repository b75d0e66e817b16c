package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.azure.ArmError;
import io.coraloperator.sandbox.azure.FederatedCredentials;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SmallChart
class AksFaultsTest extends AksTest {
  private static final Response BAD_NAME =
      new ArmError(400, "InvalidName", "The name is not valid.").response();

  @Override
  ClusterHost hostOfProd() {
    return sandbox.lightClusters().add();
  }

  @ParameterizedTest
  @ValueSource(strings = {"userassignedidentities/", "roleassignments/"})
  void aNameThatAzureRefusesOnEveryVerbDoesNotHoldUpDeletion(String type) {
    // The refusals start with the first write, by which time the finalizer is on.
    traffic
        .on(call -> call.subject().contains(type) && !cloudWritesSince(start).isEmpty())
        .answer(BAD_NAME);
    var cluster = connect(prod);
    assertThat(awaitReason(cluster, "CloudRejected").getMessage())
        .contains("The name is not valid");
    assertThat(cluster.finalizers()).isNotEmpty();

    disconnect(cluster);
    assertThat(tenant.get(prod.agentIdentityId())).isEmpty();
  }

  @Test
  void aHopelessClusterBacksOffAndAThrottledSubscriptionIsLeftInPeace() {

    var hopeless = another(prod.subscription(), "hopeless");
    var refused =
        traffic
            .on(arm("PUT userAssignedIdentities").and(call -> call.subject().endsWith("hopeless")))
            .answer(BAD_NAME);
    var failing = connect(hopeless);
    var healthy = ready(connect(prod));
    awaitReason(failing, "CloudRejected");
    letPass(Duration.ofMinutes(1));
    int early = refused.hits();
    letPass(Duration.ofMinutes(1));
    assertThat(early).isLessThan(10);
    assertThat(refused.hits() - early).as("tries in a later minute").isLessThan(3);

    var wait = Duration.ofSeconds(4);
    Predicate<Call> inBucket = call -> call.scope().equals(prod.subscription());
    var mark = traffic.mark();
    traffic.on(inBucket).times(1).answer(ArmError.throttled("SubscriptionRequestsThrottled", wait));
    reconcile(healthy);
    awaitReason(healthy, "CloudThrottled");
    reconcile(failing);

    awaitReady(healthy);

    var calls = traffic.since(mark, inBucket);
    assertThat(calls.get(1).time()).isAfterOrEqualTo(calls.getFirst().time().plus(wait));
  }

  @Test
  void anotherSubscriptionCarriesOnWhileOneIsThrottled() {
    var elsewhere = another(tenant.newSubscription(), "elsewhere");
    var throttle =
        traffic
            .on(call -> call.scope().equals(prod.subscription()))
            .answer(ArmError.throttled("SubscriptionRequestsThrottled", Duration.ofHours(1)));
    awaitReason(connect(prod), "CloudThrottled");

    ready(connect(elsewhere));
    assertThat(throttle.hits()).isEqualTo(1);
  }

  @Test
  void credentialsOfOneIdentityAreWrittenOneAtATimeAndAConflictIsRetried() {
    var cluster = ready(connect(prod));
    tenant.delete(credentialId("zoorik-agent"));
    trust("renamed", prod.issuer(), SUBJECT);
    trust("second", prod.issuer(), "someone-else");
    Predicate<Call> writes = call -> call.write() && call.operation().endsWith("Credentials");
    traffic.on(writes).delay(Duration.ofMillis(100));
    traffic.on(writes).skip(1).times(1).answer(FederatedCredentials.CONCURRENT_WRITE);
    var mark = traffic.mark();

    reconcile(cluster);
    awaitReady(cluster);
    assertThat(credentialNames()).containsExactly("zoorik-agent");
    assertThat(traffic.since(mark, writes))
        .map(Traffic.Exchange::status)
        .containsExactly(200, 409, 200, 201);
  }

  @Test
  void lostRepliesAndLagDuplicateNothing() {

    Stream.of(
            "userAssignedIdentities",
            "federatedIdentityCredentials",
            "roleDefinitions",
            "roleAssignments")
        .flatMap(type -> Stream.of("PUT " + type, "DELETE " + type))
        .forEach(operation -> traffic.on(arm(operation)).times(1).dropReply());

    var cluster = ready(connect(prod));
    assertThat(tenant.customRoles()).hasSize(1);
    assertThat(tenant.roleAssignments(prod.subscriptionId())).hasSize(1);
    assertThat(prod.agentActions()).containsAll(V2_ACTIONS);

    disconnect(cluster);
    assertThat(tenant.get(prod.agentIdentityId())).isEmpty();
    assertThat(tenant.roleAssignments(prod.subscriptionId())).isEmpty();
  }

  @Test
  void aClusterOnboardsUnderThePublishedRates() {
    tenant.behaviour().publishedRates = true;
    ready(connect(prod));
    assertThat(prod.agentActions()).containsAll(V2_ACTIONS);
  }
}
