package io.coraloperator.scenario.release;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.sandbox.kube.Jobs;
import io.coraloperator.sandbox.kube.KubeObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each subfolder of CORAL_UPSTREAM_CHARTS is a chart. A file NAME.yaml beside it holds the values
 * that it cannot do without.
 */
@EnabledIfEnvironmentVariable(named = "CORAL_UPSTREAM_CHARTS", matches = ".+")
class RealChartsTest extends TwinTest {
  static Stream<Arguments> cases() {
    return Stream.of(new File(System.getenv("CORAL_UPSTREAM_CHARTS")).listFiles(File::isDirectory))
        .sorted()
        .flatMap(
            folder ->
                Stream.of(false, true).map(adopted -> Arguments.of(folder.toPath(), adopted)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void isInstalledOrAdoptedUpgradedRepairedAndRemovedAsByPlainHelm(Path folder, boolean adopted)
      throws IOException {
    var needed = Path.of(folder + ".yaml");
    var values = Files.exists(needed) ? Files.readString(needed) : "";
    var appVersion =
        KubeObject.documents(Files.readString(folder.resolve("Chart.yaml")))
            .getFirst()
            .path("appVersion")
            .asText();
    List.of("1.0.0", "1.1.0")
        .forEach(version -> repository.add(sandbox.registry().pack(folder, version, appVersion)));

    try (var _ = new Jobs(target, Duration.ZERO);
        var _ = new Jobs(control, Duration.ZERO)) {
      begin(
          Optional.of(Installer.HELM_3).filter(_ -> adopted),
          adopted ? Installer.HELM_3 : Installer.HELM_4,
          folder.getFileName().toString(),
          "1.0.0",
          values);
      change("1.1.0", values + "\npodAnnotations: {edited: 'yes'}\n");

      var objects = rendered();
      var workload = objects.stream().filter(ObjectId::isWorkload).findFirst().orElseThrow();
      tamper(
          "an edit and a deletion",
          () -> {
            target.kubectl("set", "image", workload.kind() + "/" + workload.name(), "*=edited");
            objects.stream()
                .filter(id -> id.kind().equals("ClusterRole"))
                .limit(1)
                .forEach(id -> in(target, id).delete());
          });
      remove(adopted);
    }
  }

  @Override
  void evenOut(ObjectNode object) {
    if (object.path("type").asText().equals("kubernetes.io/tls")) {
      object.remove("data");
    }
    for (var generated : List.of("caBundle", "nodePort", "healthCheckNodePort")) {
      object
          .findParents(generated)
          .forEach(parent -> ((ObjectNode) parent).put(generated, "generated"));
    }
  }
}
