package io.coraloperator.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManagedTest {
  @ParameterizedTest
  @ValueSource(classes = {CoralCluster.class, CoralAddon.class, CoralNodePool.class})
  void managedFieldsAreNotKept(Class<? extends Managed> kind) {
    var read =
        new KubernetesSerialization()
            .unmarshal(
                """
        {"metadata": {"name": "prod", "managedFields": [{"manager": "kubectl"}], "labels": {"a": "b"}}}""",
                kind);

    assertThat(read.getMetadata())
        .isEqualTo(new ObjectMetaBuilder().withName("prod").addToLabels("a", "b").build());
  }
}
