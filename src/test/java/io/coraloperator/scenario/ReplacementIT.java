package io.coraloperator.scenario;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.SmallChart;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@EndToEnd
@SmallChart
class ReplacementIT extends AgentTest {
  @Test
  void aResourceThatIsReplacedWhileItsPassWaitsOnTheClusterIsReconciled() {
    var mayAnswer = new CompletableFuture<Boolean>();
    var wait = traffic.on(target::received).before(mayAnswer::join);
    var cluster = cluster("prod", "mode: Plan");
    await("the reconcile to wait", () -> wait.hits() > 0);

    cluster.deleteUnconfirmed();
    cluster("prod", "");
    mayAnswer.complete(true);

    awaitReady(cluster);
  }
}
