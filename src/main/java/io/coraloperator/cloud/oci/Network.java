package io.coraloperator.cloud.oci;

import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.http.client.StandardClientProperties;
import com.oracle.bmc.http.client.jersey3.ClientBuilderDecorator;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxyFailure;
import jakarta.ws.rs.client.ClientResponseFilter;
import java.io.IOException;
import java.net.ProxySelector;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.http.HttpClientConnection;
import org.apache.http.HttpException;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.conn.SystemDefaultRoutePlanner;
import org.apache.http.protocol.HttpContext;
import org.apache.http.protocol.HttpRequestExecutor;
import org.glassfish.jersey.apache.connector.ApacheHttpClientBuilderConfigurator;

/**
 * Gives OCI's clients the operator's roots and proxy. The SDK's own setting knows no exceptions,
 * and passes a proxy's refusal off as OCI's answer.
 */
record Network(Egress egress) {
  ClientConfigurator configurator(ClientResponseFilter... filters) {
    return http ->
        http.property(StandardClientProperties.SSL_CONTEXT, egress.trust.sslContext())
            .property(
                ClientBuilderDecorator.PROPERTY,
                jersey -> {
                  Stream.of(filters).forEach(jersey::register);
                  egress
                      .selector()
                      .ifPresent(selector -> jersey.register(new Tunnels(egress, selector)));
                  return jersey.build();
                });
  }

  private static final class Tunnels extends HttpRequestExecutor
      implements ApacheHttpClientBuilderConfigurator {
    private final ConnectProxy proxy;
    private final ProxySelector selector;

    Tunnels(Egress egress, ProxySelector selector) {
      proxy = egress.settings.proxy().orElseThrow();
      this.selector = selector;
    }

    @Override
    public HttpClientBuilder configure(HttpClientBuilder apache) {
      return apache
          .setRoutePlanner(new SystemDefaultRoutePlanner(selector))
          .setRequestExecutor(this);
    }

    @Override
    public HttpResponse execute(
        HttpRequest request, HttpClientConnection connection, HttpContext context)
        throws IOException, HttpException {
      if (!request.getRequestLine().getMethod().equals("CONNECT")) {
        return super.execute(request, connection, context);
      }
      proxy
          .authorization()
          .ifPresent(value -> request.setHeader(ConnectProxy.AUTHORIZATION, value));
      HttpResponse response = super.execute(request, connection, context);
      int status = response.getStatusLine().getStatusCode();
      if (status / 100 != 2) {
        throw ProxyFailure.answered(
            proxy, StringUtils.substringBeforeLast(request.getRequestLine().getUri(), ":"), status);
      }
      return response;
    }
  }
}
