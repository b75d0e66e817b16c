package io.coraloperator.sandbox.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.process.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InboxST extends SandboxTest {
  private static final String CLUSTER =
      """
 apiVersion: coral-operator.io/v1alpha1
 kind: CoralCluster
 metadata: {name: mine, namespace: mine}
 spec:
   clusterResourceId: arn:aws:eks:us-east-2:999999999999:cluster/mine
   agent: {controlPlaneUrl: 'https://coral.example.com', connectTokenSecretRef: {name: token}, chart: {version: 1.0.0}}
 """;

  @Test
  void aUsersOwnClusterIsSimulatedWhileTheSandboxRuns() throws IOException {
    var said = new ArrayList<String>();
    var stage = new Stage(sandbox, List.of());
    var inbox = new Inbox(sandbox.workspace().folder("yours"), stage, said::add);
    Files.writeString(inbox.folder.resolve("mine.yaml"), CLUSTER);
    inbox.look();
    assertThat(said)
        .singleElement()
        .asString()
        .contains("not added", "needs a CoralAccount default with spec.aws");

    Files.writeString(
        inbox.folder.resolve("mine.yaml"),
        "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: default}, spec: {allowedNamespaces: [mine], aws: {}}}\n---\n"
            + CLUSTER);
    inbox.look();

    awaitReady(apply(Child.read(stage.manifests().resolve("mine.yaml"))));
    assertThat(stage.targets().get("mine").agentCredential()).isPresent();
  }
}
