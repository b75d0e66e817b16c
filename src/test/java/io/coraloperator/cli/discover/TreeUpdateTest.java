package io.coraloperator.cli.discover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cloud.addon.JsonBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeUpdateTest {
  @TempDir Path out;

  @ParameterizedTest
  @ValueSource(strings = {"*.dec\n", "*\n!*.yaml\n"})
  void writesNothingWhereGitWouldTakeASecret(String rules) throws IOException {
    var ignore = Files.createDirectory(out.resolve("secrets")).resolve(".gitignore");
    Files.writeString(ignore, rules);

    assertThatThrownBy(() -> discover("aws"))
        .isInstanceOf(CommandFailure.class)
        .hasMessageContaining(ignore.toString());
    try (var files = Files.walk(out)) {
      assertThat(files.filter(Files::isRegularFile)).containsExactly(ignore);
    }

    Files.writeString(ignore, rules + "*\n!.gitignore\n");
    discover("aws");
    assertThat(out.resolve("secrets/aws-prod-agent-values.yaml")).content().contains("canary");
  }

  @Test
  void anAccountThatIsWrittenAnewIsListedOnce() throws IOException {
    discover("aws");
    discover("azure");
    PathUtils.deleteDirectory(out.resolve("aws"));

    discover("aws");

    assertThat(out.resolve("aws/account.yaml")).exists();
    assertThat(out.resolve("kustomization.yaml"))
        .content()
        .endsWith("resources:\n- aws\n- azure\n");
  }

  private void discover(String account) {
    var gaps = new Gaps();
    var cluster = new Drafts(account + "-prod", "fleet", gaps);
    var spec =
        new JsonBuilder()
            .set("kubeconfigSecretRef.name", "prod")
            .set("agent.controlPlaneUrl", "https://coral.example.com")
            .set("agent.chart.version", "1.0.0");
    cluster.addCluster(
        spec,
        cluster.declareValues(
            spec, "agent.", "agent", new JsonBuilder().set("password", "canary").node()));
    assertThat(gaps.list()).isEmpty();
    new TreeUpdate(new Tree(out, "fleet"), account)
        .add(
            Drafts.manifest(CoralAccount.class, "", account, new JsonBuilder()),
            List.of(cluster),
            gaps);
  }
}
