package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.argocd.ArgoCd;
import io.coraloperator.sandbox.argocd.FleetRepository;
import io.coraloperator.sandbox.demo.Stage;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.registry.Registry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Real Argo CD syncs the samples in deploy/ to the running operator. */
class ArgoCdST extends SandboxTest {
  private static final String TWO_CLUSTERS = "  - clusters/staging-eu\n  - clusters/prod-eu\n";

  private Stage stage;
  private FleetRepository git;
  private KubeObject application;
  private ArgoCd argo;

  @Test
  void theSampleFleetSurvivesAHaltAPruneAndARevert() throws IOException {
    ArgoCd.assumeRunnable(sandbox.workspace());
    sandbox.targets().warmUp(4);
    stage = new Stage(sandbox, List.of());
    git =
        new FleetRepository(sandbox.workspace(), stage)
            .replace("rollout/fleet.yaml", "spec:\n", "spec:\n  settle: 1s\n");
    try (var running = new ArgoCd(sandbox)) {
      argo = running;
      firstSync();
      halt();
      prune();
      applicationSet();
      deadOperator();
    }
  }

  private void firstSync() throws IOException {
    var _ = git.commit();
    application = apply(git.sample("application.yaml"));
    awaitHealth(application, "Suspended");
    awaitReason(resource("CoralCluster", "prod-us"), "ChangesPending");

    git.replace("clusters/prod-us/cluster.yaml", "  mode: Plan\n", "")
        .replace("clusters/prod-us/pools.yaml", "  mode: Plan\n", "");
    sync();

    List.of("staging-eu", "prod-eu", "prod-us")
        .forEach(name -> awaitReady(resource("CoralCluster", name)));
    awaitHealth(application, "Healthy");
    assertThat(argo.timesOutOfSync())
        .as("only the commit, and none of the operator's writes")
        .isOne();
  }

  private void halt() throws IOException {
    git.replace("base/cluster.yaml", "version: 1.0.0", "version: " + Registry.BROKEN_VERSION);
    sync();

    awaitReason(resource("CoralRollout", "fleet"), "RolloutHalted");
    awaitHealth(application, "Degraded");
    assertThat(resource("CoralCluster", "prod-eu").at("/status/agentVersion").asText())
        .isEqualTo("1.0.0");

    git.replace("base/cluster.yaml", "version: " + Registry.BROKEN_VERSION, "version: 1.0.0");
    sync();
    awaitHealth(application, "Healthy");
    assertThat(argo.timesOutOfSync()).isEqualTo(3);
  }

  /** With the sample's own guards taken off, so that only the operator's is left. */
  private void prune() throws IOException {
    var production = stage.targets().get("prod-eu");
    var pod = production.agentPods().getFirst().getMetadata().getUid();
    application.edit("spec: {syncPolicy: {automated: {prune: true}}}");
    git.replace("no-prune/kustomization.yaml", "Prune=false,", "");
    sync();

    git.replace("kustomization.yaml", TWO_CLUSTERS, "  # gone\n");
    push();

    var pruned =
        List.of(
            resource("CoralCluster", "staging-eu"),
            resource("CoralCluster", "prod-eu"),
            resource("CoralAddon", "prod-eu-load-balancer-controller"));
    pruned.forEach(resource -> awaitReason(resource, "RemovalHeld"));
    awaitHealth(application, "Degraded");

    // The steps of docs/removal.md.
    pruned.forEach(resource -> resource.edit("spec: {deletionPolicy: Orphan}"));
    pruned.forEach(this::awaitGone);
    git.replace("kustomization.yaml", "  # gone\n", TWO_CLUSTERS);
    sync();

    pruned.forEach(this::awaitReady);
    awaitHealth(application, "Healthy");
    assertThat(production.agentPods()).map(it -> it.getMetadata().getUid()).containsExactly(pod);
  }

  private void applicationSet() {
    var lab = leaseTarget();
    management().secret("fleet", "lab-kubeconfig", Map.of("value", lab.adminKubeconfig()));
    management().secret("fleet", "lab-token", Map.of("token", sandbox.controlPlane().issueToken()));
    management()
        .secret(
            ArgoCd.NAMESPACE,
            "lab",
            Map.of("name", "lab", "server", lab.endpoint().toString(), "config", "{}"))
        .edit("metadata: {labels: {argocd.argoproj.io/secret-type: cluster, env: staging}}");

    apply(git.sample("applicationset.yaml"));

    awaitReady(resource("CoralCluster", "lab"));
    awaitHealth(argo.application("coral-lab"), "Healthy");
    assertThat(lab.agentCredential()).isPresent();
  }

  private void deadOperator() {
    operator().kill();

    resource("CoralAccount", "default")
        .editStatus(
            "status: {checkedAt: '%s'}"
                .formatted(
                    Instant.now().minus(Duration.ofMinutes(31)).truncatedTo(ChronoUnit.SECONDS)));

    awaitHealth(application, "Degraded");
  }

  @CanIgnoreReturnValue
  private String push() throws IOException {
    var commit = git.commit();
    // A refresh that is under way takes the annotation off without having seen the commit.
    await(
        "Argo CD to see " + commit,
        () -> {
          if (application.at("/status/sync/revision").asText().equals(commit)) {
            return true;
          }
          if (!application.at("/metadata/annotations").has("argocd.argoproj.io/refresh")) {
            application.annotate("argocd.argoproj.io/refresh", "normal");
          }
          return false;
        });
    return commit;
  }

  private void sync() throws IOException {
    var commit = push();
    await(
        "Argo CD to apply " + commit,
        () -> {
          var status = application.status();
          return status.at("/operationState/syncResult/revision").asText().equals(commit)
              && status.at("/operationState/phase").asText().equals("Succeeded")
              && status.at("/sync/status").asText().equals("Synced");
        });
  }

  private void awaitHealth(KubeObject of, String health) {
    await(
        of + " to be " + health,
        () ->
            of.find()
                .filter(found -> found.at("/status/health/status").asText().equals(health))
                .isPresent());
  }

  private static KubeObject resource(String kind, String name) {
    return new KubeObject(management().server(), "coral-operator.io/v1alpha1", kind, "fleet", name);
  }
}
