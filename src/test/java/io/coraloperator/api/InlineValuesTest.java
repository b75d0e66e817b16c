package io.coraloperator.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.cluster.AgentSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class InlineValuesTest {
  @Test
  void aSpecKeepsItsValuesAsTextAndWritesThemBackUnchanged() {
    var serialization = new KubernetesSerialization();
    var json = "{\"a\":[{},1.5,null],\"b\":{\"c\":\"x\"}}";

    var spec =
        serialization.unmarshal(
            "{\"values\":" + json + ",\"lowerMinimums\":true}", AgentSpec.class);

    assertThat(spec.values()).isEqualTo(new InlineValues(json, 10, 3));
    assertThat(spec.lowerMinimums()).isTrue();
    assertThat(serialization.asJson(spec)).contains(json);
  }
}
