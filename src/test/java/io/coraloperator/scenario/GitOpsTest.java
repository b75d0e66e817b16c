package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The sample repository and the ApplicationSet, through real kustomize and a real API server. */
@Quick
class GitOpsTest extends SandboxTest {
  private final Workspace workspace = sandbox.workspace();

  @Test
  void theRepositoryBuildsIntoGuardedResourcesThatTheServerAccepts() {
    var built = build("deploy/gitops");

    assertThat(built)
        .filteredOn(object -> object.path("kind").asText().equals("CoralCluster"))
        .map(
            object ->
                object.at("/metadata/name").asText()
                    + " "
                    + object.at("/spec/agent/chart/version").asText()
                    + " "
                    + object.at("/metadata/labels/env").asText()
                    + " "
                    + object.at("/spec/rolloutRef/name").asText())
        .containsExactlyInAnyOrder(
            "staging-eu 1.0.0 staging fleet",
            "prod-eu 1.0.0 prod fleet",
            "prod-us 1.0.0 prod fleet");
  }

  @Test
  void theApplicationSetReachesAnAnnotatedClusterThroughItsCloud() {
    var arn = "arn:aws:eks:eu-west-1:123456789012:cluster/prod";

    var cluster =
        generate(
            "{nameNormalized: prod, metadata: {labels: {env: prod}, annotations: {coral-operator.io/cluster-resource-id: '%s'}}}"
                .formatted(arn));

    assertThat(cluster.at("/metadata/name").asText()).isEqualTo("prod");
    assertThat(cluster.at("/metadata/labels/env").asText()).isEqualTo("prod");
    assertThat(cluster.at("/spec/clusterResourceId").asText()).isEqualTo(arn);
    assertThat(cluster.at("/spec/agent/connectTokenSecretRef/name").asText())
        .isEqualTo("prod-token");
    assertThat(cluster.path("spec").has("kubeconfigSecretRef")).isFalse();
  }

  @Test
  void theApplicationSetGivesAnyOtherClusterTheAgentAlone() {
    var cluster = generate("{nameNormalized: '007', metadata: {}}");

    assertThat(cluster.at("/metadata/name").textValue()).isEqualTo("007");
    assertThat(cluster.at("/spec/kubeconfigSecretRef/name").asText()).isEqualTo("007-kubeconfig");
    assertThat(cluster.path("spec").has("clusterResourceId")).isFalse();
  }

  @Test
  void referencesFollowANamePrefix() {
    workspace.write(
        "prefixed/parts.yaml",
        """
 {apiVersion: coral-operator.io/v1alpha1, kind: CoralAddon, metadata: {name: dns}, spec: {clusterRef: {name: cluster}, valuesFrom: [{kind: ConfigMap, name: values}]}}
 ---
 {apiVersion: coral-operator.io/v1alpha1, kind: CoralNodePool, metadata: {name: work}, spec: {clusterRef: {name: cluster}}}
 """);
    var sample = workspace.folder("prefixed").relativize(Path.of("deploy/gitops").toAbsolutePath());
    workspace.write(
        "prefixed/kustomization.yaml",
        "{namePrefix: eu-, namespace: fleet, resources: [%1$s/base, %1$s/rollout, parts.yaml], configMapGenerator: [{name: values, literals: [a=b]}]}"
            .formatted(sample));

    var built =
        Json.tree(
            KubeObject.documents(
                workspace.run("kustomize", "build", workspace.path("prefixed").toString())));

    assertThat(built.findValues("clusterRef"))
        .map(ref -> ref.path("name").asText())
        .containsExactly("eu-cluster", "eu-cluster");
    assertThat(built.findValue("rolloutRef").path("name").asText()).isEqualTo("eu-fleet");
    assertThat(built.findValue("valuesFrom").at("/0/name").asText()).startsWith("eu-values-");
  }

  /** Fills the template in with helm, which has Argo CD's Go templates and Sprig, and builds it. */
  private JsonNode generate(String parameters) {
    var set =
        KubeObject.documents(Child.read(Path.of("deploy/argocd/applicationset.yaml"))).getFirst();
    assertThat(set.at("/spec/syncPolicy/preserveResourcesOnDeletion").asBoolean()).isTrue();
    var source = set.at("/spec/template/spec/source");
    ObjectNode values = Json.object();
    values.set("patch", source.at("/kustomize/patches/0"));
    values.set("parameters", KubeObject.documents(parameters).getFirst());
    workspace.write("generator/values.yaml", values.toString());
    workspace.write("generator/Chart.yaml", "{apiVersion: v2, name: generator, version: 1.0.0}");
    workspace.write(
        "generator/templates/kustomization.yaml",
        """
        resources: [%s]
        patches:
          - target: {{ toJson .Values.patch.target }}
            patch: {{ tpl .Values.patch.patch .Values.parameters | toJson }}
        """
            .formatted(
                workspace
                    .folder("application")
                    .relativize(
                        Path.of("deploy/gitops", source.path("path").asText()).toAbsolutePath())));
    workspace.write(
        "application/kustomization.yaml",
        workspace.run("helm", "template", workspace.path("generator").toString()));
    return build(workspace.path("application").toString()).getFirst();
  }

  /** A dry run, since the operator would take the sample's ids to the real clouds. */
  private List<JsonNode> build(String folder) {
    var built = workspace.run("kustomize", "build", folder);
    management().createNamespace("fleet");
    management()
        .kubectl(
            "apply",
            "--server-side",
            "--dry-run=server",
            "--validate=strict",
            "-f",
            workspace.write("built.yaml", built).toString());
    var objects = KubeObject.documents(built);
    assertThat(objects)
        .map(object -> object.at("/metadata/annotations"))
        .allSatisfy(
            annotations -> {
              assertThat(annotations.path("argocd.argoproj.io/sync-options").asText())
                  .isEqualTo("Prune=false,Delete=false");
              assertThat(annotations.path("kustomize.toolkit.fluxcd.io/prune").asText())
                  .isEqualTo("disabled");
            });
    return objects;
  }
}
