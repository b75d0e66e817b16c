package io.coraloperator.cloud.oci.pool;

import com.fasterxml.jackson.databind.JsonNode;
import com.oracle.bmc.containerengine.model.UpdateNodePoolDetails;
import com.oracle.bmc.containerengine.responses.GetNodePoolResponse;
import com.oracle.bmc.http.client.RequestInterceptor;
import com.oracle.bmc.http.client.Serializer;
import io.coraloperator.yaml.Yaml;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.client.ClientResponseFilter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * How a pool's nodes are cycled, for which the SDK has no field. Left out of an update, it would go
 * back to terminating instances. So it is carried from the read, in a header, to the write.
 */
public final class CycleModes implements ClientResponseFilter {
  private static final String HEADER = "coral-cycle-modes";
  private static final String CYCLING = "nodePoolCyclingDetails";
  private static final String FIELD = "cycleModes";

  @Override
  public void filter(ClientRequestContext request, ClientResponseContext response)
      throws IOException {
    if (response.getStatus() == 200 && request.getUri().getPath().matches(".*/nodePools/[^/]+")) {
      byte[] body;
      try (InputStream stream = response.getEntityStream()) {
        body = stream.readAllBytes();
      }
      response.setEntityStream(new ByteArrayInputStream(body));
      JsonNode modes = Yaml.JSON.readTree(body).path(CYCLING).path(FIELD);
      if (!modes.isEmpty()) {
        response.getHeaders().putSingle(HEADER, modes.toString());
      }
    }
  }

  /** Runs before the request is signed. */
  static RequestInterceptor keep(GetNodePoolResponse read, UpdateNodePoolDetails update) {
    List<String> modes = read.getHeaders().getOrDefault(HEADER, List.of());
    return request -> {
      if (modes.isEmpty() || update.getNodePoolCyclingDetails() == null) {
        return;
      }
      try {
        JsonNode body = Yaml.JSON.readTree(Serializer.getDefault().writeValueAsString(update));
        body.withObjectProperty(CYCLING).set(FIELD, Yaml.JSON.readTree(modes.getFirst()));
        request.body(body.toString());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
