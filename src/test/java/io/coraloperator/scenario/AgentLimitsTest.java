package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentLimitsTest extends AgentTest {
  @TempDir Path folder;

  @Test
  void aChartOrHelmOutputPastItsLimitFailsAlone() throws IOException {
    Files.writeString(
        folder.resolve("Chart.yaml"), "{apiVersion: v2, name: coral-agent, version: 1.0.0}");
    Files.writeString(
        Files.createDirectory(folder.resolve("templates")).resolve("loud.yaml"),
        "{{ fail (repeat 8500000 \"x\") }}");
    var repository =
        sandbox.registry().newRepository().add(sandbox.registry().pack(folder, "7.0.0", "1"));
    // Noise does not compress, and helm takes no single file of over 5 MiB.
    var noise = new byte[4_300_000];
    for (int file = 0; file < 4; file++) {
      new Random(file).nextBytes(noise);
      Files.write(folder.resolve("noise-" + file), noise);
    }
    repository.add(sandbox.registry().pack(folder, "8.0.0", "1"));

    var refused =
        cluster(
            "refused",
            "agent: {chart: {repository: '%s', version: 8.0.0}}".formatted(repository.httpsUrl()));
    var healthy = applyAgentOnlyCluster("healthy", leaseTarget());

    assertThat(awaitReason(refused, "ChartNotFound").getMessage())
        .contains("coral-agent 8.0.0", "limit of 16 MiB");
    refused.edit("spec: {agent: {chart: {version: 7.0.0}}}");
    assertThat(awaitReason(refused, "HelmFailed").getMessage())
        .contains("limit of 8 MiB of output")
        .hasSizeLessThan(500);
    assertThat(revisions()).isEmpty();
    awaitReady(healthy);
  }
}
