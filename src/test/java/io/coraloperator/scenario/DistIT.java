package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.process.Child;
import org.junit.jupiter.api.Test;

/** What make dist packs. */
@EndToEnd
@NoSharedOperator
class DistIT extends SandboxTest {
  private final Dist dist = Dist.of(sandbox.workspace());

  @Test
  void theImageAddsTheOperatorToItsBaseAndDoesNotRunAsRoot() {
    assertThat(dist.path("root/release")).hasContent("base");
    assertThat(dist.imageConfig().path("User").asText()).isEqualTo("65532:65532");
    assertThat(dist.shell("find root/app root/usr ! -perm -o=r -o -type f -perm /go=w")).isEmpty();
  }

  @Test
  void theImageHasTheCommandLine() {
    assertThat(
            dist.shell(
                "env -u JAVA_HOME root/app/bin/kubectl-coral validate -f "
                    + sandbox.project().samples().toAbsolutePath()))
        .contains("resources checked");
  }

  @Test
  void withoutItsBaseImageTheRestIsStillBuilt() {
    var said = dist.pack("127.0.0.1:" + Child.freePort() + "/java:25", "partial");

    assertThat(said).contains("The image was not built", "connection refused", "Set BASE_IMAGE");
    assertThat(dist.shell("ls partial").lines())
        .containsExactly(dist.chart().getFileName().toString(), "install.yaml");
  }
}
