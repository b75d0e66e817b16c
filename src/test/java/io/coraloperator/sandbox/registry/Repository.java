package io.coraloperator.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A set of charts, served both in the OCI way and with an index.yaml. */
public final class Repository {
  private final String name;
  private final URI server;
  private final List<Chart> charts;
  private volatile Optional<String> authorization = Optional.empty();

  Repository(String name, URI server, List<Chart> charts) {
    this.name = name;
    this.server = server;
    this.charts = new CopyOnWriteArrayList<>(charts);
  }

  public String ociUrl() {
    return "oci://" + host() + "/" + name;
  }

  public String httpsUrl() {
    return server + "/" + name;
  }

  /** Address and port, as a Docker config names a registry. */
  public String host() {
    return server.getAuthority();
  }

  /** Takes the place of one with the same name and version, as a second push does. */
  public Repository add(Chart chart) {
    charts.removeIf(old -> old.fileName().equals(chart.fileName()));
    charts.add(chart);
    return this;
  }

  /** From now on, asks for basic authentication. */
  public Repository requireLogin(String username, String password) {
    var pair = (username + ":" + password).getBytes(UTF_8);
    authorization = Optional.of("Basic " + Base64.getEncoder().encodeToString(pair));
    return this;
  }

  public boolean received(Call call) {
    return call.service().equals("registry") && call.scope().equals(name);
  }

  Response answer(Request request, String kind, String chart, String reference) {
    if (authorization.isPresent() && !authorization.equals(request.header("Authorization"))) {
      return error(401, "UNAUTHORIZED", "authentication required")
          .withHeader("WWW-Authenticate", "Basic realm=\"sandbox\"");
    }
    var versions = charts.stream().filter(it -> it.name().equals(chart)).toList();
    var found =
        switch (kind) {
          case "index" -> Optional.of(index());
          case "archive" -> archive(reference);
          case "tags" -> tags(chart, versions);
          case "manifests" -> manifest(versions, reference);
          default -> blob(versions, reference);
        };
    return found.orElseGet(() -> error(404, "MANIFEST_UNKNOWN", "manifest unknown"));
  }

  private Response index() {
    var index = Json.object().put("apiVersion", "v1");
    var entries = index.putObject("entries");
    for (var chart : charts) {
      var entry = chart.metadata().put("digest", Chart.digest(chart.archive()).substring(7));
      entry.putArray("urls").add(chart.fileName());
      entries.withArrayProperty(chart.name()).add(entry);
    }
    return Response.json(200, index);
  }

  private Optional<Response> archive(String fileName) {
    return charts.stream()
        .filter(chart -> chart.fileName().equals(fileName))
        .findFirst()
        .map(chart -> Response.of(200, "application/gzip", chart.archive()));
  }

  private Optional<Response> tags(String chart, List<Chart> versions) {
    var list = Json.object().put("name", name + "/" + chart);
    versions.stream().map(Chart::tag).forEach(list.putArray("tags")::add);
    return Optional.of(Response.json(200, list)).filter(_ -> !versions.isEmpty());
  }

  private static Optional<Response> manifest(List<Chart> versions, String reference) {
    return versions.stream()
        .filter(it -> it.tag().equals(reference) || Chart.digest(it.manifest()).equals(reference))
        .findFirst()
        .map(chart -> content(Chart.MANIFEST_TYPE, chart.manifest()));
  }

  private static Optional<Response> blob(List<Chart> versions, String digest) {
    return versions.stream()
        .flatMap(chart -> Stream.of(chart.config(), chart.archive()))
        .filter(blob -> Chart.digest(blob).equals(digest))
        .findFirst()
        .map(blob -> content("application/octet-stream", blob));
  }

  private static Response content(String type, byte[] content) {
    return Response.of(200, type, content)
        .withHeader("Docker-Content-Digest", Chart.digest(content));
  }

  static Response error(int status, String code, String message) {
    var body = Json.object();
    body.putArray("errors").addObject().put("code", code).put("message", message);
    return Response.json(status, body);
  }
}
