package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import io.fabric8.kubernetes.api.model.Quantity;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/**
 * The image under runc, as the chart's pod would run it: its user, read-only root, volumes, memory
 * limit and probes, and in-cluster sign-in. This machine's JDK and C library stand in for the base
 * image's.
 */
@NoSharedOperator
@SmallChart
class ImageST extends SandboxTest {
  private static final String SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

  private final Workspace workspace = sandbox.workspace();
  private final Dist dist = Dist.of(workspace);
  private final int port = Child.freePort();

  @Test
  void theImageOnboardsAClusterAsTheChartWouldRunIt() {
    operator().kill();
    workspace.assumeInstalled("runc");
    var pod =
        KubeObject.documents(
                workspace.run(
                    "helm",
                    "template",
                    "coral-operator",
                    dist.chart().toString(),
                    "--namespace=coral-system",
                    "--set=privateCa.configMap=roots",
                    "--show-only=templates/deployment.yaml"))
            .getFirst()
            .at("/spec/template/spec");
    var container = pod.at("/containers/0");
    var config = runtimeConfig(pod, container);
    assumeContainersRun(config.deepCopy());
    config.withObjectProperty("process").set("args", dist.imageConfig().path("Entrypoint"));
    var target = leaseTarget();

    try (var operator = new Child(runc(config), Map.of(), workspace.path("container.log"));
        var http = new Client()) {
      for (var probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
        operator.awaitStarted(
            () ->
                http.get(
                            URI.create(
                                "http://127.0.0.1:"
                                    + port
                                    + container.at("/" + probe + "/httpGet/path").asText()))
                        .statusCode()
                    == 200);
      }
      awaitReady(applyAgentOnlyCluster("prod", target));
      assertThat(target.agentCredential()).isPresent();
      assertThat(Child.read(workspace.path("container.log")))
          .doesNotContain("Read-only file system", "Permission denied");
    } finally {
      workspace.run(
          "runc",
          "--root",
          workspace.path("runc").toString(),
          "delete",
          "--force",
          containerName());
    }
  }

  @Test
  void theImageHasAnSbomAndEveryFileAChecksum() {
    dist.shell(
        "cp -rl dist described && XDG_CACHE_HOME='%s' '%s' described"
            .formatted(
                System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache"),
                Path.of("hack/describe-dist").toAbsolutePath()));

    assertThat(
            Json.parse(dist.shell("cat described/*.spdx.json"))
                .path("packages")
                .findValuesAsText("name"))
        .contains("quarkus-core", "azure-identity")
        .anyMatch(name -> name.startsWith("helm.sh/helm"));
    assertThat(dist.shell("cd described && sha256sum --check SHA256SUMS").lines())
        .hasSameSizeAs(dist.shell("ls described | grep -v SHA256SUMS").lines().toList());
  }

  @Test
  void aBaseForTwoProcessorsGivesTwoImagesEachWithItsHelm() {
    var address = "127.0.0.1:" + Child.freePort();
    try (var registry =
        new Child(
            List.of("crane", "registry", "serve", "--address", address),
            Map.of(),
            workspace.path("images.log"))) {
      registry.awaitStarted(() -> dist.shell("crane catalog " + address).isEmpty());
      dist.shell(
          """
 for processor in amd64 arm64; do
   crane append -f base.tar -t %1$s:$processor && crane mutate %1$s:$processor --set-platform linux/$processor
 done
 crane index append -m %1$s:amd64 -m %1$s:arm64 -t %1$s:25
 echo other >other-helm
 OTHER_HELM=$PWD/other-helm BASE_IMAGE=%1$s:25 '%2$s' both
 """
              .formatted(address + "/java", Path.of("hack/dist").toAbsolutePath()));
    }

    assertThat(
            dist.shell(
                    "for image in both/coral-operator-image-*.tar; do tar -xOf $image --wildcards 'sha256:*'; echo; done")
                .lines()
                .filter(line -> !line.isBlank()))
        .map(config -> Json.parse(config).path("architecture").asText())
        .containsExactlyInAnyOrder("amd64", "arm64");
    assertThat(
            dist.shell(
                "crane export - - <both/coral-operator-image-*64.tar | tar -xO usr/local/bin/helm"))
        .isEqualTo("other\n");
  }

  private void assumeContainersRun(ObjectNode config) {
    config.withObjectProperty("process").putArray("args").add("helm").add("version");
    try {
      workspace.run(runc(config).toArray(String[]::new));
    } catch (IllegalStateException refused) {
      Assumptions.abort(
          "runc cannot start a container here; it needs root and cgroups. " + refused.getMessage());
    }
  }

  private List<String> runc(JsonNode config) {
    return List.of(
        "runc",
        "--root",
        workspace.path("runc").toString(),
        "run",
        "--bundle",
        workspace.write("bundle/config.json", config.toString()).getParent().toString(),
        containerName());
  }

  private String containerName() {
    return "coral-operator-" + port;
  }

  private ObjectNode runtimeConfig(JsonNode pod, JsonNode container) {
    var config = Json.object().put("ociVersion", "1.0.2").put("hostname", "coral-operator");
    dist.shell("rm -rf container && cp -rl root container");
    config
        .putObject("root")
        .put("path", dist.path("container").toString())
        .put("readonly", container.at("/securityContext/readOnlyRootFilesystem").asBoolean());
    var process =
        config
            .putObject("process")
            .put("cwd", dist.imageConfig().path("WorkingDir").asText())
            .put(
                "noNewPrivileges",
                !container.at("/securityContext/allowPrivilegeEscalation").asBoolean(true));
    process
        .putObject("user")
        .put("uid", pod.at("/securityContext/runAsUser").asInt())
        .put("gid", pod.at("/securityContext/runAsGroup").asInt());
    process.putObject("capabilities");
    process.set("env", Json.tree(environment(container)));
    var linux = config.putObject("linux");
    Stream.of("pid", "ipc", "uts", "mount", "cgroup")
        .forEach(type -> linux.withArrayProperty("namespaces").addObject().put("type", type));
    linux
        .withObject("/resources/memory")
        .put(
            "limit",
            Quantity.getAmountInBytes(
                    new Quantity(container.at("/resources/limits/memory").asText()))
                .longValue());
    config.set("mounts", Json.tree(mounts(container)));
    return config;
  }

  private List<String> environment(JsonNode container) {
    var server = management().client().getMasterUrl();
    return Stream.of(
            dist.imageConfig().path("Env").valueStream().map(JsonNode::asText),
            container
                .path("env")
                .valueStream()
                .map(
                    variable ->
                        variable.path("name").asText() + "=" + variable.path("value").asText()),
            Stream.of(
                "PATH=/usr/local/bin:/opt/lib/jvm/bin",
                "HOSTNAME=coral-operator",
                "KUBERNETES_SERVICE_HOST=" + server.getHost(),
                "KUBERNETES_SERVICE_PORT=" + server.getPort(),
                "QUARKUS_HTTP_HOST=127.0.0.1",
                "QUARKUS_HTTP_PORT=" + port,
                "AWS_EC2_METADATA_DISABLED=true"))
        .flatMap(part -> part)
        .toList();
  }

  private record Mount(String destination, String type, String source, List<String> options) {
    static Mount bind(String destination, Path source) {
      return new Mount(destination, "bind", source.toString(), List.of("rbind", "ro"));
    }
  }

  private Mount emptyDir(String destination) {
    var folder = workspace.folder("pod/volumes" + destination).toString();
    workspace.run("chmod", "777", folder);
    return new Mount(destination, "bind", folder, List.of("rbind", "rw"));
  }

  private List<Mount> mounts(JsonNode container) {
    workspace.write(
        "pod/account/token",
        management()
            .kubectl("create", "token", "coral-operator", "--namespace=coral-system")
            .strip());
    workspace.write("pod/account/ca.crt", sandbox.pki().caPem());
    workspace.write("pod/account/namespace", "coral-system");
    var roots = workspace.write("pod/ca/ca.pem", sandbox.pki().caPem()).getParent();
    var hosts = workspace.write("pod/hosts", "127.0.0.1 localhost coral-operator\n");
    var mounts =
        new ArrayList<>(
            List.of(
                new Mount("/proc", "proc", "proc", List.of()),
                new Mount("/dev", "tmpfs", "tmpfs", List.of("mode=755")),
                new Mount("/sys/fs/cgroup", "cgroup", "cgroup", List.of("ro")),
                Mount.bind("/etc/hosts", hosts),
                Mount.bind(SERVICE_ACCOUNT, workspace.path("pod/account")),
                Mount.bind("/opt/lib", Path.of(System.getProperty("java.home")).getParent())));
    Stream.of("/lib", "/lib64")
        .map(Path::of)
        .filter(Files::exists)
        .forEach(libraries -> mounts.add(Mount.bind(libraries.toString(), libraries)));
    for (var volume : container.path("volumeMounts")) {
      var path = volume.path("mountPath").asText();
      mounts.add(
          volume.path("name").asText().equals("ca") ? Mount.bind(path, roots) : emptyDir(path));
    }
    return mounts;
  }
}
