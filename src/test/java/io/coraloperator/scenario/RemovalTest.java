package io.coraloperator.scenario;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/** Two EKS clusters that share one account, with add-ons and a pool to remove. */
@SmallChart
abstract class RemovalTest extends EksSandboxTest {
  static final String CLASSES = "priorityClasses: {high: {value: 100}}";

  Target second;
  EksCluster dev;

  void addSecondCluster() {
    second = leaseTarget();
    dev = aws.addCluster("dev", second);
    tokenSecret("dev-token");
  }

  KubeObject declareDev() {
    return declare(
        "dev",
        "clusterResourceId: '%s', agent: {connectTokenSecretRef: {name: dev-token}}"
            .formatted(dev.arn()));
  }

  KubeObject addon(String clusterName) {
    return applyCoral(
        "CoralAddon",
        clusterName + "-classes",
        "clusterRef: {name: %s}, %s".formatted(clusterName, CLASSES));
  }

  KubeObject pool() {
    account.edit("spec: {allowedRoles: ['*']}");
    return applyCoral(
        "CoralNodePool",
        "blue",
        "clusterRef: {name: prod}, name: blue, size: 2, deletionPolicy: Delete, eks: {nodeRoleArn: '%s', subnets: [subnet-a]}"
            .formatted(arnOf("nodes")));
  }

  /** Runs the commands that the manual gives under a heading. */
  void follow(String heading) throws IOException {
    String section =
        Files.readString(Path.of("docs/removal.md")).split("\n## " + heading + "\n", 2)[1];
    String commands = StringUtils.substringBetween(section, "```sh\n", "```");
    management()
        .server()
        .run("bash", "-euo", "pipefail", "-c", commands.replace("-n fleet", "-n " + namespace));
  }
}
