package io.coraloperator.kube;

import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import jakarta.inject.Singleton;

/**
 * Jackson keeps its buffers with each thread. Every reconcile has its own, and thousands can be
 * waiting at once.
 */
@Singleton
final class SharedBuffers implements KubernetesClientObjectMapperCustomizer {
  @Override
  public void customize(ObjectMapper mapper) {
    mapper.getFactory().setRecyclerPool(JsonRecyclerPools.newBoundedPool(16));
  }
}
