package io.coraloperator.sandbox.kube;

import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Many target clusters behind one server, for fleets that real API servers would not fit. Each
 * keeps its objects in memory, checks no schema, and rolls workloads out at once. Discovery is a
 * real API server's, so real helm and the operator's client work as they always do.
 */
public final class LightClusters implements AutoCloseable {
  private final ApiServer model;
  private final Traffic traffic;
  private final ControlPlane controlPlane;
  private final Pki pki = Pki.rsa("light-clusters");
  private final Map<String, LightCluster> clusters = new ConcurrentHashMap<>();
  private final Map<String, Response> discovery = new ConcurrentHashMap<>();
  private final Server server = Server.https(pki, this::route);

  public LightClusters(ApiServer model, Traffic traffic, ControlPlane controlPlane) {
    this.model = model;
    this.traffic = traffic;
    this.controlPlane = controlPlane;
  }

  public LightCluster add() {
    var name = "light-" + clusters.size();
    var cluster =
        new LightCluster(name, URI.create(server.uri() + "/" + name), pki.caPem(), controlPlane);
    clusters.put(name, cluster);
    return cluster;
  }

  private Response route(Request request) {
    var parts = request.path().split("/", 3);
    var cluster = clusters.get(parts[1]);
    var path = "/" + parts[2];
    boolean write = !request.method().equals("GET") && !path.endsWith("accessreviews");
    var call = new Call("kubernetes", request.method(), parts[1], path, write);
    // Bodies are left out of the record, which would otherwise hold every release of the fleet.
    var recorded =
        new Request(request.method(), request.uri(), Map.of(), new byte[0], Optional.empty());
    return traffic.handle(
        call,
        recorded,
        () -> cluster.answer(path, request).orElseGet(() -> discover(path, request)));
  }

  private Response discover(String path, Request request) {
    var accept = request.header("Accept").orElse("application/json");
    return discovery.computeIfAbsent(
        path + " " + accept,
        _ -> {
          var reply =
              model
                  .http()
                  .send(
                      model.request(path).header("Accept", accept),
                      HttpResponse.BodyHandlers.ofByteArray());
          return Response.of(
              reply.statusCode(),
              reply.headers().firstValue("Content-Type").orElseThrow(),
              reply.body());
        });
  }

  @Override
  public void close() {
    server.close();
  }
}
