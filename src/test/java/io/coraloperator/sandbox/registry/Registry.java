package io.coraloperator.sandbox.registry;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Serves charts to real helm. Its calls are GET or HEAD of manifests, blobs and tags (OCI), or of
 * index and archive (HTTPS).
 */
public final class Registry implements AutoCloseable {
  public static final Path AGENT_CHART = Path.of("src/test/resources/charts/coral-agent");

  /** The version of the agent's chart whose pods never become ready. */
  public static final String BROKEN_VERSION = "1.2.0";

  private static final Pattern OCI =
      Pattern.compile("/v2/([^/]+)/([^/]+)/(manifests|blobs|tags)/([^/]+)");
  private static final Pattern FILE = Pattern.compile("/([^/]+)/([^/]+)");

  private final Traffic traffic;
  private final Workspace workspace;
  private final Server server;
  private final List<Chart> agentCharts;
  private final Map<String, Repository> repositories = new ConcurrentHashMap<>();
  private final AtomicInteger count = new AtomicInteger();
  private final Repository shared;
  private volatile Function<String, Optional<String>> exchange = _ -> Optional.empty();

  public Registry(Traffic traffic, Pki pki, Workspace workspace) {
    this.traffic = traffic;
    this.workspace = workspace;
    server = Server.https(pki, this::route);
    agentCharts =
        List.of(
            pack(AGENT_CHART, "1.0.0", "1.0.0"),
            pack(AGENT_CHART, "1.1.0", "1.1.0"),
            pack(AGENT_CHART, BROKEN_VERSION, "broken"));
    shared = newRepository();
  }

  /** A public repository with coral-agent 1.0.0, 1.1.0 and {@link #BROKEN_VERSION}. */
  public Repository shared() {
    return shared;
  }

  /** Like {@link #shared}, at a URL that the operator has never pulled from. */
  public Repository newRepository() {
    var name = "charts-" + count.incrementAndGet();
    return repositories.computeIfAbsent(name, _ -> new Repository(name, server.uri(), agentCharts));
  }

  /**
   * Stand-ins for the core services' charts at their default versions, and the load balancer
   * controller's at 3.6.0 too.
   */
  public synchronized Repository services() {
    return repositories.computeIfAbsent(
        "services", name -> new Repository(name, server.uri(), ServiceCharts.pack(workspace)));
  }

  /** Packages any chart folder, for {@link Repository#add}. */
  public Chart pack(Path folder, String version, String appVersion) {
    return new Chart(workspace, folder, version, appVersion);
  }

  /** Packages a chart of these files, by their paths in it. */
  public Chart pack(String name, String version, Map<String, String> files) {
    var folder = "written/" + count.incrementAndGet() + "/";
    workspace.write(
        folder + "Chart.yaml", "{apiVersion: v2, name: %s, version: %s}".formatted(name, version));
    files.forEach((path, text) -> workspace.write(folder + path, text));
    return pack(workspace.path(folder), version, version);
  }

  /**
   * Plays an Azure container registry, which gives a password for an Entra token that it accepts.
   */
  public void exchangeTokens(Function<String, Optional<String>> passwords) {
    exchange = passwords;
  }

  private Response route(Request request) {
    if (request.path().equals("/oauth2/exchange")) {
      return traffic.handle(
          new Call("registry", "POST exchange", "", "", false),
          request,
          () ->
              exchange
                  .apply(request.form().get("access_token"))
                  .map(password -> Response.json(200, Json.object().put("refresh_token", password)))
                  .orElseGet(
                      () -> Repository.error(401, "UNAUTHORIZED", "authentication required")));
    }
    var oci = OCI.matcher(request.path());
    if (oci.matches()) {
      return serve(request, oci.group(1), oci.group(3), oci.group(2), oci.group(4));
    }
    var file = FILE.matcher(request.path());
    if (file.matches()) {
      var kind = file.group(2).equals("index.yaml") ? "index" : "archive";
      return serve(request, file.group(1), kind, "", file.group(2));
    }
    return Response.empty(request.path().equals("/v2/") ? 200 : 404);
  }

  private Response serve(
      Request request, String repository, String kind, String chart, String reference) {
    var subject = chart.isEmpty() ? reference : chart + ":" + reference;
    return traffic.handle(
        new Call("registry", request.method() + " " + kind, repository, subject, false),
        request,
        () ->
            repositories.containsKey(repository)
                ? repositories.get(repository).answer(request, kind, chart, reference)
                : Repository.error(404, "NAME_UNKNOWN", "repository name not known to registry"));
  }

  @Override
  public void close() {
    server.close();
  }
}
