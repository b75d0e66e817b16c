package io.coraloperator.cloud.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.azure.identity.RoleAssignment;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.sandbox.azure.ArmError;
import io.coraloperator.sandbox.azure.AzureCloud;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.process.Workspace;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxySettings;
import io.coraloperator.support.Trust;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The real SDK against the simulator, for what many clusters or a bad network do to one account.
 */
class AzureAccountTest {
  private static final Pki PKI = Pki.create("azure");
  private static final Traffic TRAFFIC = new Traffic();
  private static final AzureCloud CLOUD = new AzureCloud(TRAFFIC, PKI);
  private static final String ROLE = "Shared role";

  private final Tenant tenant = CLOUD.newTenant();
  private final String subscription = tenant.newSubscription();
  private final String scope = Scopes.ofSubscription(subscription);
  private final AzureAccount account = account(PKI, tenant.application().secret());
  private final Traffic.Mark start = TRAFFIC.mark();

  @AfterEach
  void calm() {
    TRAFFIC.calm();
  }

  @AfterAll
  static void stop() {
    CLOUD.close();
  }

  @Test
  void manyWritersLoseNoScopeThoughReadsLagBehind() throws Exception {
    addScope(scope);
    tenant.behaviour().roleLag = Duration.ofMinutes(1);
    var scopes =
        Stream.generate(tenant::newSubscription).limit(8).map(Scopes::ofSubscription).toList();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var writers = scopes.stream().map(each -> Executors.callable(() -> addScope(each))).toList();
      for (var writer : threads.invokeAll(writers)) {
        writer.get();
      }
    }
    assertThat(tenant.customRoles()).hasSize(1);
    assertThat(tenant.customRoles().getFirst().at("/properties/assignableScopes"))
        .map(JsonNode::asText)
        .contains(scope)
        .containsAll(scopes);
  }

  @Test
  void aRoleWhoseNewScopeHasNotArrivedIsWaitedFor() {
    addScope(scope);
    tenant.behaviour().roleLag = Duration.ofMinutes(1);
    var added = Scopes.ofSubscription(tenant.newSubscription());
    addScope(added);
    var guid = UUID.randomUUID().toString();
    var role = tenant.customRoles().getFirst().path("name").asText();

    var problem =
        catchThrowableOfType(
            StillWaiting.class,
            () -> account.assignments.put(new RoleAssignment(guid, added, guid, role, null)));

    assertThat(problem).hasMessageContaining("ScopeNotAssignable");
    assertThat(problem.reason()).isEqualTo(Reason.PROGRESSING);
  }

  @Test
  void callsShareOneToken() {
    account.roles.assignableAt(scope);
    account.assignments.heldBy(UUID.randomUUID().toString(), subscription);
    assertThat(TRAFFIC.since(start, call -> call.service().equals("entra"))).hasSize(1);
  }

  @Test
  void aFailedCallIsMadeOnceAndItsMessageHoldsNoRequestId() {
    var error =
        new ArmError(
            400, "Nope", "No. Correlation ID: '" + UUID.randomUUID() + "' at 2027-01-02T08:00:01Z");
    TRAFFIC.on(this::isArm).times(1).answer(Response.text(503, "<html>busy</html>"));
    assertThat(readProblem(account).reason()).isEqualTo(Reason.CLOUD_UNAVAILABLE);
    assertThat(TRAFFIC.since(start, this::isArm)).hasSize(1);

    TRAFFIC.on(this::isArm).answer(error.response());
    assertThat(readProblem(account))
        .hasMessageContaining("(Nope): No.")
        .hasMessageNotContainingAny("Correlation", "2027-");
  }

  @Test
  void aLostReplyIsWorthAnotherTry() {
    TRAFFIC.on(this::isArm).dropReply();
    assertThat(readProblem(account).reason()).isEqualTo(Reason.CLOUD_UNAVAILABLE);
  }

  @Test
  void aThrottleWithNoRetryAfterClosesItsSubscriptionAlone() {
    TRAFFIC
        .on(this::isArm)
        .times(1)
        .answer(new ArmError(429, "Throttled", "Slow down.").response());
    assertThat(readProblem(account).retryAfter()).isPositive();
    assertThat(readProblem(account).reason()).isEqualTo(Reason.CLOUD_THROTTLED);
    assertThat(account.roles.assignableAt(Scopes.ofSubscription(tenant.newSubscription())))
        .isEmpty();
    assertThat(TRAFFIC.since(start, call -> call.scope().equals(subscription))).hasSize(1);
  }

  @Test
  void aSignInThatFailedWorksOnceEntraIsBack() {
    var outage =
        TRAFFIC.on(call -> call.service().equals("entra")).answer(Response.text(503, "down"));
    assertThat(readProblem(account).reason()).isEqualTo(Reason.CLOUD_UNAVAILABLE);
    assertThat(outage.hits()).isEqualTo(1);

    outage.close();
    assertThat(account.roles.assignableAt(scope)).isEmpty();
  }

  @Test
  void aWrongSecretIsNamedButNotShown() {
    var problem = readProblem(account(PKI, "canary-secret"));
    assertThat(problem.reason()).isEqualTo(Reason.CREDENTIALS_REJECTED);
    assertThat(problem)
        .hasMessageContainingAll("AADSTS7000215", tenant.application().clientId())
        .hasMessageNotContainingAny("canary", "Trace ID");
  }

  @Test
  void anUntrustedCertificateNamesTheCaFile() {
    assertThat(readProblem(account(Pki.create("other"), tenant.application().secret())))
        .hasMessageContaining("CORAL_CA_FILE");
  }

  @Test
  void aSubscriptionOutOfReachIsNotAClusterThatIsGone() {
    for (var other : List.of(CLOUD.newTenant().newSubscription(), UUID.randomUUID().toString())) {
      var api = account.aks(new ClusterId.Aks(other, "group", "prod"));
      assertThat(catchThrowableOfType(Problem.class, api::describe).reason())
          .isEqualTo(Reason.WRONG_ACCOUNT);
    }
    assertThat(account.aks(new ClusterId.Aks(subscription, "grüppe(1)", "prod")).describe())
        .isEmpty();
    assertThat(account.assignments.around(scope + "/resourceGroups/grüppe(1)")).isEmpty();
  }

  private void addScope(String added) {
    var fresh =
        new RoleDefinition(
            UUID.randomUUID().toString(), ROLE, "", List.of("a/read"), List.of(), List.of());
    account.roles.update(ROLE, added, role -> role.orElse(fresh).withScopes(List.of(added)));
  }

  private boolean isArm(Call call) {
    return call.service().equals("arm");
  }

  private Problem readProblem(AzureAccount through) {
    return catchThrowableOfType(Problem.class, () -> through.roles.assignableAt(scope));
  }

  private AzureAccount account(Pki trusted, String secret) {
    var http =
        Transport.create(
            new Egress(
                new Trust(Optional.of(new Workspace(trusted.caPem()).caFile())),
                ProxySettings.NONE));
    var access =
        new AzureAccess(
            tenant.id(),
            tenant.application().clientId(),
            null,
            CLOUD.resourceManagerEndpoint() + "/",
            CLOUD.authorityHost().toString(),
            null);
    var signIn = new SignIn("default", access, secret, http);
    return new AzureAccount(
        signIn,
        http,
        new Arm(signIn, new CloudTraffic(new SimpleMeterRegistry(), InstantSource.system())));
  }
}
