package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.NodeServices;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * An account with aws: {}. Each source of credentials is a stand-in on loopback, named by the SDK's
 * own settings.
 */
@Quick
class AwsOwnIdentityTest extends SandboxTest {
  private final AwsAccount aws = sandbox.aws().newAccount();
  private final NodeServices node = new NodeServices(aws);
  private final List<String> settings = new ArrayList<>();

  @BeforeEach
  void offerTheNodesRole() {
    set("aws.ec2MetadataServiceEndpoint", node.metadataUrl());
    set("aws.disableEc2Metadata", "false");
    set("aws.configFile", file("empty", ""));
    set("aws.sharedCredentialsFile", file("empty", ""));
  }

  @AfterEach
  void restore() {
    operator().kill();
    settings.reversed().forEach(System::clearProperty);
    node.close();
  }

  @Test
  void aFailureOfIrsaIsShownAndEndsWithoutARestart() {
    set("aws.roleArn", aws.iamArn("role/operator"));
    set("aws.webIdentityTokenFile", file("token", "canary-of-another-pod"));

    var account = account("");

    assertThat(awaitStalled(account).getMessage())
        .contains("sts:AssumeRoleWithWebIdentity", "role-arn")
        .doesNotContain("canary");
    assertThat(node.metadataCalls()).isZero();
    file("token", aws.webIdentityToken("operator"));
    awaitReady(account);
    assertThat(principal(account)).contains(":assumed-role/operator/");
  }

  @Test
  void aFailureOfPodIdentityIsShownAndEndsWithoutARestart() {
    usePodIdentity();

    var account = account("");

    assertThat(awaitReason(account, "CredentialsRejected").getMessage())
        .contains("Pod Identity", "No other identity");
    assertThat(node.metadataCalls()).isZero();
    node.associate("operator");
    awaitReady(account);
    assertThat(principal(account)).contains(":assumed-role/operator/");
  }

  @Test
  void podIdentityAssumesARoleOnlyWithTheRightToTagTheSession() {
    usePodIdentity();
    node.associate("operator");
    var trust =
        "{\"Version\": \"2012-10-17\", \"Statement\": [{\"Effect\": \"Allow\", \"Action\": %s, \"Principal\": {\"AWS\": \""
            + aws.iamArn("root")
            + "\"}}]}";
    aws.iam()
        .createRole(
            r ->
                r.roleName("deployer")
                    .assumeRolePolicyDocument(trust.formatted("\"sts:AssumeRole\"")));

    var account = account("roleArn: '%s'".formatted(aws.iamArn("role/deployer")));

    assertThat(awaitReason(account, "CloudAccessDenied").getMessage())
        .contains("trust policy", "with Pod Identity sts:TagSession");
    aws.iam()
        .updateAssumeRolePolicy(
            r ->
                r.roleName("deployer")
                    .policyDocument(trust.formatted("[\"sts:AssumeRole\", \"sts:TagSession\"]")));
    awaitReady(account);
    assertThat(principal(account)).contains(":assumed-role/deployer/");
  }

  @Test
  void theNodesRoleServesOnlyAPodThatAsksForIt() {
    set("aws.disableEc2Metadata", "true");
    var account = account("");
    assertThat(awaitReason(account, "CredentialsRejected").getMessage())
        .contains("the pod has none");

    set("aws.disableEc2Metadata", "false");
    operator().restart();

    awaitReady(account);
    assertThat(principal(account)).contains(":assumed-role/node/");
  }

  private void usePodIdentity() {
    set("aws.containerCredentialsFullUri", node.agentUrl());
    set("aws.containerAuthorizationTokenFile", file("token", NodeServices.POD_TOKEN));
  }

  private KubeObject account(String more) {
    return applyCoral(
        "CoralAccount",
        namespace,
        "aws: {endpoint: '%s', %s}".formatted(sandbox.aws().endpoint(), more));
  }

  private static String principal(KubeObject account) {
    return account.at("/status/aws/principal").asText();
  }

  private String file(String name, String content) {
    return sandbox.workspace().write(namespace + "/" + name, content).toString();
  }

  private void set(String setting, String value) {
    settings.add(setting);
    System.setProperty(setting, value);
  }
}
