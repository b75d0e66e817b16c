package io.coraloperator.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps one cluster's answer from filling the memory that all clusters share. */
final class BodyLimit implements Interceptor {
  private static final int MOST_MEBIBYTES = 32;

  @Override
  public AsyncBody.Consumer<List<ByteBuffer>> consumer(
      AsyncBody.Consumer<List<ByteBuffer>> reader, HttpRequest request) {
    var received = new AtomicLong();
    return (buffers, body) -> {
      long more = buffers.stream().mapToLong(ByteBuffer::remaining).sum();
      if (received.addAndGet(more) > (long) MOST_MEBIBYTES << 20) {
        body.done()
            .completeExceptionally(
                new IOException(
                    "its answer for %s passes the limit of %d MiB"
                        .formatted(request.uri().getPath(), MOST_MEBIBYTES)));
      } else {
        reader.consume(buffers, body);
      }
    };
  }
}
