package io.coraloperator.helm.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import io.coraloperator.yaml.Yaml;
import org.junit.jupiter.api.Test;

class RecordedValuesTest {
  @Test
  void inAnotherToolsReleaseAllTextIsHiddenEvenIfItLooksLikeANumber() {
    var tree =
        Yaml.JSON
            .createObjectNode()
            .put("pin", "0042")
            .put("id", -1001234567890L)
            .put("port", 8080)
            .put("on", true);

    var dropped =
        Values.of(Yaml.JSON.createObjectNode())
            .changesFrom(Values.recorded(tree, "Install complete"), true);

    assertThat(dropped)
        .extracting(FieldChange::from)
        .containsExactly(FieldChange.HIDDEN, FieldChange.HIDDEN, "8080", "true");
  }
}
