package io.coraloperator.scenario;

import io.coraloperator.scenario.rights.Rights;
import org.junit.jupiter.api.Test;

/** The agent's life on AKS, within the rights that deploy/rights asks for. */
class AksRightsTest extends AksTest {
  @Test
  void fromConnectToDisconnect() {
    disconnect(ready(connect(prod)));

    Rights.assertEnough(traffic, start, "azure", "cluster", "agent", "shared-role");
  }
}
