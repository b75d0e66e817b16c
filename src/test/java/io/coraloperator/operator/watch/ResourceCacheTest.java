package io.coraloperator.operator.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.impl.cache.CacheImpl;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ResourceCacheTest {
  @Test
  void anObjectIsFoundWhileItIsBeingUpdated() throws InterruptedException {
    Config nowhere = Config.empty();
    nowhere.setMasterUrl("https://127.0.0.1:1");
    try (var client = new KubernetesClientBuilder().withConfig(nowhere).build()) {
      var informer = client.configMaps().inAnyNamespace().runnableInformer(0);
      var cache = new ResourceCache<>(ConfigMap.class, informer);
      var found = new CompletableFuture<List<ConfigMap>>();
      var reader = new Thread(() -> found.complete(cache.peek("key")));
      informer.addIndexers(
          Map.of(
              ResourceCache.INDEX,
              object -> {
                // The old version has left the index by now, and the new one is not in it yet.
                if (object.getMetadata().getResourceVersion().equals("2")) {
                  reader.start();
                  while (!found.isDone() && reader.getState() != Thread.State.BLOCKED) {
                    Thread.onSpinWait();
                  }
                }
                return List.of("key");
              }));

      for (String version : List.of("1", "2")) {
        ((CacheImpl<ConfigMap>) informer.getIndexer())
            .put(
                new ConfigMapBuilder()
                    .withNewMetadata()
                    .withName("a")
                    .withResourceVersion(version)
                    .endMetadata()
                    .build());
      }

      reader.join();
      assertThat(found.join()).hasSize(1);
    }
  }
}
