package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.http.Call;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How the operator signs in to AWS and to the cluster, and what it says when it cannot. */
@SmallChart
class EksAccessTest extends EksSandboxTest {

  @Test
  void theKubeconfigOfTheAwsCliAndArgoCdsSecretGetATokenMintedInProcess() {
    secret("cli", Map.of("config", cluster.execKubeconfig()));
    secret("argo", cluster.argoCdSecret());
    var start = traffic.mark();

    var resource = connect("kubeconfigSecretRef: {name: cli}");
    awaitReady(resource.edit("spec: {kubeconfigSecretRef: {name: argo}}"));

    assertThat(traffic.since(start, target::received))
        .isNotEmpty()
        .allSatisfy(
            exchange ->
                assertThat(exchange.request().bearerToken().orElseThrow())
                    .startsWith("k8s-aws-v1."));
    assertThat(operator().log()).doesNotContain("k8s-aws-v1.", aws.user().secretAccessKey());
  }

  @Test
  void aKubeconfigForAnotherClusterGetsNoTokenAndCausesNoWrite() {
    var other = leaseTarget();
    secret("kubeconfig", Map.of("value", aws.addCluster("staging", other).execKubeconfig()));
    var start = traffic.mark();

    var resource = declare("kubeconfigSecretRef: {name: kubeconfig}");
    assertThat(awaitReason(resource, "KubeconfigMismatch").getMessage())
        .contains(other.endpoint().toString(), cluster.arn());
    kubeconfigSecret("kubeconfig", other);
    reconcile(resource);

    assertThat(awaitStalled(resource).getReason()).isEqualTo("KubeconfigMismatch");
    assertThat(traffic.since(start, other::received)).isEmpty();
    assertThat(writesSince(start)).isEmpty();
  }

  @Test
  void badKeysAreNamedAndACorrectedSecretIsUsedAtOnce() {
    var stranger = sandbox.aws().newAccount();
    stranger.addCluster("prod", leaseTarget());
    String id = aws.user().accessKeyId();
    secret("aws", Map.of("AWS_ACCESS_KEY_ID", id));
    var start = traffic.mark();

    var resource = declare("");
    assertThat(awaitReason(resource, "InvalidSecret").getMessage())
        .contains("AWS_SECRET_ACCESS_KEY");

    secret("aws", Map.of("AWS_ACCESS_KEY_ID", id, "AWS_SECRET_ACCESS_KEY", "canary-key"));
    assertThat(awaitReason(resource, "CredentialsRejected").getMessage())
        .contains("SignatureDoesNotMatch", namespace + "/aws");

    secret("aws", Map.of("AWS_ACCESS_KEY_ID", "canary-id", "AWS_SECRET_ACCESS_KEY", "canary-key"));
    awaitCondition(
        resource, "an unknown key", it -> it.getMessage().contains("InvalidClientTokenId"));

    secret("aws", stranger.secretData());
    assertThat(awaitReason(resource, "WrongAccount").getMessage())
        .contains(stranger.user().arn(), aws.id());
    assertThat(writesSince(start)).isEmpty();
    assertThat(operator().log() + resource.events()).doesNotContain("canary-id", "canary-key");

    secret(
        "aws",
        Map.of(
            "AWS_ACCESS_KEY_ID",
            "\uFEFF" + id + "\r\n",
            "AWS_SECRET_ACCESS_KEY",
            aws.user().secretAccessKey() + "\n"));
    awaitReady(resource);
  }

  @Test
  void aRoleInTheClustersAccountIsAssumedOnceWithItsExternalId() {
    var hub = sandbox.aws().newAccount();
    iam.createRole(
        r ->
            r.roleName("deployer")
                .assumeRolePolicyDocument(
                    """
        {"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "%s"},
          "Condition": {"StringEquals": {"sts:ExternalId": "fleet"}}}}
        """
                        .formatted(hub.iamArn("root"))));
    aws.lags().waitOut();
    secret("aws", hub.secretData());
    account.edit("spec: {aws: {roleArn: '%s', externalId: wrong}}".formatted(arnOf("deployer")));

    var resource = declare("");
    assertThat(awaitReason(resource, "CloudAccessDenied").getMessage())
        .contains("sts:AssumeRole", hub.user().arn(), "externalId");

    var corrected = traffic.mark();
    account.edit("spec: {aws: {externalId: fleet}}");
    assertThat(awaitReason(resource, "ClusterAccessDenied").getMessage())
        .contains("aws eks create-access-entry", "--principal-arn " + arnOf("deployer"));

    cluster.grantAccess(arnOf("deployer"));
    awaitReady(resource);
    assertThat(traffic.since(corrected, call -> call.is("sts", "AssumeRole")))
        .filteredOn(exchange -> exchange.status() == 200)
        .hasSize(1);
  }

  @Test
  void aDeniedActionNamesThePrincipalAndHealsOnceGranted() {
    aws.deny("eks:CreatePodIdentityAssociation");
    var resource = declare("");

    var stalled = awaitStalled(resource);

    assertThat(stalled.getReason()).isEqualTo("CloudAccessDenied");
    assertThat(stalled.getMessage())
        .contains(
            "AWS denies eks:CreatePodIdentityAssociation to " + aws.user().arn(), "IAM policy");
    assertThat(target.agentPodHistory()).isEmpty();
    aws.allow("eks:CreatePodIdentityAssociation");
    awaitReady(resource);
  }

  @Test
  void everyShapeOfThrottlingIsWaitedOut() {
    var start = traffic.mark();
    traffic
        .on(calling("DescribeCluster"))
        .times(1)
        .answer(AwsError.throttled("eks").from("eks").withHeader("Retry-After", "3"));
    traffic.on(calling("CreateRole")).times(1).answer(AwsError.throttled("iam").from("iam"));
    traffic.on(calling("CreateAddon")).times(1).answer(AwsError.requestLimitExceeded().from("eks"));
    var resource = declare("");
    awaitReason(resource, "CloudThrottled");

    reconcile(resource);
    awaitReady(resource);

    var eks = traffic.since(start, (Call call) -> call.service().equals("eks"));
    assertThat(Duration.between(eks.get(0).time(), eks.get(1).time()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    assertThat(resource.events())
        .extracting(event -> event.getReason())
        .doesNotContain("CloudRejected");
  }

  @Test
  void aCallThatIsNeverAnsweredEndsAtItsDeadline() {
    var silence = traffic.on(calling("DescribeCluster")).hang();
    var resource = declare("");

    assertThat(awaitReason(resource, "CloudUnavailable").getMessage())
        .contains("No answer to eks:DescribeCluster");

    silence.close();
    awaitReady(resource);
  }

  @Test
  void aMissingClusterOrAnAccountWithoutAwsSaysSo() {
    cluster.delete();
    var resource = declare("");
    assertThat(awaitReason(resource, "ClusterNotFound").getMessage())
        .contains("prod", "eu-west-1", aws.id());

    account.edit("spec: {aws: null}");

    assertThat(awaitReason(resource, "InvalidAccount").getMessage()).contains("spec.aws");
    disconnect(resource);
  }
}
