package io.coraloperator.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.scenario.VendorModule;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * What users run today, at its best: one Terraform state with the provider already installed, then
 * helm installs side by side. It is spared the Pod Identity add-on, which the operator creates.
 */
final class Peer {
  private static final int PARALLELISM = 20;
  private static final int HELM_RUNS = 4;

  private final Sandbox sandbox;
  private final Benchmark.EksFleet fleet;
  private final String folder;

  Peer(Sandbox sandbox, Benchmark.EksFleet fleet) {
    this.sandbox = sandbox;
    this.fleet = fleet;
    this.folder = "terraform-" + fleet.aws().id();
    sandbox.workspace().write(folder + "/main.tf.json", configuration().toString());
    fleet
        .members()
        .forEach(
            member ->
                sandbox
                    .workspace()
                    .write(folder + "/" + member.name(), member.host().adminKubeconfig()));
    var plugins =
        Path.of(sandbox.workspace().run("sh", "-c", "command -v terraform").strip())
            .resolveSibling("../plugins")
            .normalize();
    terraform("init", "-plugin-dir=" + plugins);
  }

  double onboard() {
    return Benchmark.seconds(
        () -> {
          apply();
          try (var helm = Executors.newFixedThreadPool(HELM_RUNS)) {
            fleet.members().stream()
                .map(member -> CompletableFuture.runAsync(() -> install(member), helm))
                .toList()
                .forEach(CompletableFuture::join);
          }
        });
  }

  void apply() {
    terraform("apply", "-auto-approve", "-parallelism=" + PARALLELISM);
  }

  /** Fails if it finds a change. */
  void plan() {
    terraform("plan", "-detailed-exitcode", "-parallelism=" + PARALLELISM);
  }

  private void install(Benchmark.Member member) {
    sandbox
        .workspace()
        .run(
            sandbox.workspace().path(folder + "/" + member.name()),
            List.of(
                "helm",
                "install",
                "coral-agent",
                sandbox.registry().shared().ociUrl() + "/coral-agent",
                "--version=1.0.0",
                "--namespace=default",
                "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
                "--set=connectToken.value=" + member.token(),
                "--set=clusterResourceId=" + member.id()));
  }

  private void terraform(String... arguments) {
    sandbox
        .workspace()
        .run(
            Stream.concat(
                    Stream.of(
                        "env",
                        "CHECKPOINT_DISABLE=1",
                        "AWS_EC2_METADATA_DISABLED=true",
                        "terraform",
                        "-chdir=" + sandbox.workspace().path(folder)),
                    Stream.of(arguments))
                .toArray(String[]::new));
  }

  private ObjectNode configuration() {
    var root = Json.object();
    var provider =
        root.withObject("/provider/aws")
            .put("region", fleet.aws().region())
            .put("access_key", fleet.aws().user().accessKeyId())
            .put("secret_key", fleet.aws().user().secretAccessKey())
            .put("skip_metadata_api_check", true);
    Stream.of("iam", "sts", "eks")
        .forEach(
            service ->
                provider
                    .withObjectProperty("endpoints")
                    .put(service, sandbox.aws().endpoint().toString()));
    for (var cluster : fleet.clusters()) {
      var vendor = new VendorModule(cluster);
      var name = cluster.name();
      root.withObject("/resource/aws_iam_role/" + name)
          .put("name", "zoorik-agent-" + name)
          .put("assume_role_policy", vendor.podIdentityTrust().toString())
          .putObject("tags")
          .put("zoorik-cluster", cluster.arn());
      root.withObject("/resource/aws_iam_role_policy/" + name)
          .put("name", vendor.policyName())
          .put("role", "${aws_iam_role.%s.name}".formatted(name))
          .put("policy", vendor.policy("zoorik-agent-" + name, true).toString());
      root.withObject("/resource/aws_eks_pod_identity_association/" + name)
          .put("cluster_name", name)
          .put("namespace", "zoorik-agent")
          .put("service_account", "zoorik-agent")
          .put("role_arn", "${aws_iam_role.%s.arn}".formatted(name));
    }
    return root;
  }
}
