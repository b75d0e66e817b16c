package io.coraloperator.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The client's own deadline ends with the headers. This gives the body as long again. */
final class BodyDeadline implements Interceptor {
  @Override
  public void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    // A watch has no deadline.
    Duration deadline = ((StandardHttpRequest) request).getTimeout();
    if (deadline != null && deadline.isPositive() && response.body() instanceof AsyncBody body) {
      var _ =
          body.done()
              .orTimeout(deadline.toMillis(), TimeUnit.MILLISECONDS)
              .exceptionally(
                  _ -> {
                    body.cancel();
                    return null;
                  });
    }
  }
}
