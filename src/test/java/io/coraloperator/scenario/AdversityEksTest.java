package io.coraloperator.scenario;

import java.util.List;
import org.junit.jupiter.api.Test;

class AdversityEksTest extends EksSandboxTest {
  private Disturbances disturbances() {
    return new Disturbances(
        sandbox,
        () -> {
          target.close();
          target = leaseTarget();
          host("eu-west-1", "prod");

          tokenSecret("token");
          addLoweredGroup();
          return new Disturbances.Scene(() -> declare(""), target, this::cloudState);
        });
  }

  private String cloudState() {
    return List.of(
            roles().stream()
                .map(
                    role ->
                        List.of(
                            role,
                            tagsOf(role),
                            policyNames(role).size(),
                            trustOf(role),
                            policyOf(role)))
                .toList(),
            associations().stream().map(association -> association.roleArn()).toList(),
            addons(),
            aws.autoScaling(aws.region()).describeAutoScalingGroups().autoScalingGroups().stream()
                .map(group -> List.of(group.minSize(), group.tags().size()))
                .toList())
        .toString()
        .replace(aws.id(), "ACCOUNT");
  }

  @Test
  void aKillAfterEachWriteChangesNothing() {
    disturbances().killAfterEachWrite();
  }

  @Test
  void seededFaultsChangeNothing() {
    disturbances().badWeather(Long.getLong("seed", 1));
  }
}
