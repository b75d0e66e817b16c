package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.oci.OciError;
import io.fabric8.kubernetes.api.model.Event;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** What a CoralAccount says of its credentials, with no cluster. */
@Quick
class AccountStatusTest extends SandboxTest {
  private final Tenant tenant = sandbox.azure().newTenant();

  @Test
  void eachCloudIsAskedOnceAndAFaultInOneIsToldApartFromAnOutage() {
    var aws = sandbox.aws().newAccount();
    var tenancy = sandbox.oci().newTenancy();
    tenancy.deny("ListRegionSubscriptions");
    secret("aws", aws.secretData());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    secret("oci", tenancy.secretData());
    var began = SandboxClock.now().truncatedTo(ChronoUnit.SECONDS);
    var mark = traffic.mark();
    var account =
        applyCoral(
            "CoralAccount",
            "all",
            "aws: " + withSecret("aws", endpoint(sandbox.aws().endpoint())),
            "azure: " + withSecret("azure", tenant.accountSpec()),
            "oci: " + withSecret("oci", endpoint(sandbox.oci().endpoint())));

    awaitReady(account);
    var once = List.of("GetCallerIdentity", "token", "ListRegionSubscriptions");
    assertThat(operations(mark)).isEqualTo(once);
    assertThat(account.status().findValuesAsText("verifiedAt"))
        .hasSize(3)
        .allSatisfy(time -> assertThat(Instant.parse(time)).isBetween(began, SandboxClock.now()));
    assertThat(management().kubectl("get", "coralaccounts", "-o=wide"))
        .containsSubsequence(
            "True",
            "Reconciled",
            aws.user().arn(),
            tenant.application().clientId(),
            tenancy.user());
    mark = traffic.mark();
    reconcile(account);
    assertThat(operations(mark)).isEqualTo(once);

    var tooMany =
        "{\"error\": \"temporarily_unavailable\", \"error_description\": \"AADSTS90055: Too many requests.\"}";
    try (var _ = traffic.on(by("sts")).answer(AwsError.throttled("sts").from("sts"));
        var _ = traffic.on(by("entra")).answer(Response.json(429, tooMany));
        var _ =
            traffic.on(by("oci")).answer(new OciError(503, "Unavailable", "Later").response())) {
      reconcile(account);
      assertThat(account.conditions())
          .filteredOn(it -> it.getStatus().equals("True"))
          .singleElement()
          .satisfies(it -> assertThat(it.getType()).isEqualTo("Reconciling"));
    }
    awaitReady(account);

    // The token of the last sign-in is still good, and must not hide this.
    var verified = account.at("/status/azure");
    var revoked = tenant.application().secret();
    tenant.application().rotateSecret();
    reconcile(account);
    assertThat(awaitStalled(account).getReason()).isEqualTo("CredentialsRejected");
    assertThat(account.at("/status/azure")).isEqualTo(verified);
    assertThat(account.condition("AwsReady").orElseThrow().getStatus()).isEqualTo("True");
    await("the warning", () -> warnings(account.events()).contains("CredentialsRejected"));
    mark = traffic.mark();
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    awaitReady(account);
    assertThat(operations(mark)).containsOnly("token");

    tenancy.rotateKey();
    reconcile(account);
    assertThat(awaitStalled(account).getMessage()).contains("API key is uploaded");
    secret("oci", Map.of("tenancy", tenancy.id(), "user", tenancy.user(), "key", tenancy.keyPem()));
    assertThat(awaitReady(account).getMessage()).contains("OCI was not asked", "region");
    assertThat(account.at("/status/oci").has("verifiedAt")).isFalse();
    assertThat(account.get().toString() + account.events() + operator().log())
        .doesNotContain(revoked, tenant.application().secret(), aws.user().secretAccessKey());
  }

  @Test
  @EndToEnd
  void aShardThatCanSignInTakesOverFromOneThatCannotAndKeepsTheAccount() {
    var account = applyCoral("CoralAccount", "federated", "azure: " + tenant.accountSpec());
    awaitReason(account, "InvalidAccount");

    var token = sandbox.workspace().write("shard-token", tenant.application().federatedToken());
    var pod =
        Map.of(
            "CORAL_SHARD_SELECTOR", "shard=blue", "AZURE_FEDERATED_TOKEN_FILE", token.toString());
    try (var blue = sandbox.newOperator("with-identity", pod)) {
      blue.start();
      awaitReady(account);
      for (int i = 0; i < 3; i++) {
        reconcile(account);
        assertThat(account.at("/status/checkedBy").asText()).contains("shard=blue");
      }
      assertThat(warnings(account.events())).containsExactly("InvalidAccount");
    }
  }

  private ObjectNode withSecret(String name, ObjectNode access) {
    access.putObject("credentialsSecretRef").put("namespace", namespace).put("name", name);
    return access;
  }

  private static ObjectNode endpoint(URI url) {
    return Json.object().put("endpoint", url.toString());
  }

  private static Predicate<Call> by(String service) {
    return call -> call.service().equals(service);
  }

  private static List<String> operations(Traffic.Mark since) {
    return traffic.calls(since).stream().map(Call::operation).toList();
  }

  private static List<String> warnings(List<Event> events) {
    return events.stream()
        .filter(it -> it.getType().equals("Warning"))
        .map(Event::getReason)
        .toList();
  }
}
