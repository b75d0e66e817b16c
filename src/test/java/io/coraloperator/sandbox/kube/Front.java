package io.coraloperator.sandbox.kube;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.ClusterHost.Principal;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A cluster's public endpoint: it authenticates callers, and impersonates them to the server. */
final class Front implements AutoCloseable {
  private static final AtomicInteger ADDRESSES = new AtomicInteger();
  private static final List<String> REQUEST_HEADERS =
      List.of("Accept", "Content-Type", "User-Agent", "If-None-Match");
  private static final List<String> RESPONSE_HEADERS =
      List.of("Content-Type", "ETag", "Location", "Retry-After", "Warning");
  private static final Pattern RESOURCE =
      Pattern.compile(
          "/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/(?<namespace>[^/]+))?"
              + "/(?<plural>[^/]+)(?:/(?<name>[^/]+))?(?<subresource>/.+)?");
  private static final Response UNAUTHORIZED =
      Response.json(
          401,
          """
          {"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure",
           "message":"Unauthorized","reason":"Unauthorized","code":401}""");

  private final String cluster;
  private final ApiServer upstream;
  final Webhook webhook;
  private final List<Function<String, Optional<Principal>>> verifiers =
      new CopyOnWriteArrayList<>();
  private final Pki pki;
  private final Traffic traffic;
  private final List<Server> servers = new CopyOnWriteArrayList<>();

  Front(String cluster, ApiServer upstream, Pki pki, Traffic traffic) {
    this.cluster = cluster;
    this.upstream = upstream;
    this.webhook = new Webhook(upstream.client());
    int number = ADDRESSES.getAndIncrement();
    var address = "127.0.%d.%d".formatted(1 + number / 250, 1 + number % 250);
    this.pki = pki;
    this.traffic = traffic;
    alsoServeAs(address);
  }

  @CanIgnoreReturnValue
  URI alsoServeAs(String address) {
    return serve(address, address);
  }

  URI serve(String address, String certifiedName) {
    var server =
        Server.https(
            address,
            pki.serverContext(certifiedName),
            true,
            request -> traffic.handle(describe(request), request, () -> answer(request)));
    servers.add(server);
    return server.uri();
  }

  URI uri() {
    return servers.getFirst().uri();
  }

  void trust(Function<String, Optional<Principal>> verifier) {
    verifiers.add(verifier);
  }

  private Response answer(Request request) {
    try {
      return authenticate(request).map(who -> forward(request, who)).orElse(UNAUTHORIZED);
    } catch (CancellationException closed) {
      throw new Server.NoReply();
    }
  }

  private Optional<Principal> authenticate(Request request) {
    return request
        .clientName()
        .map(name -> new Principal(name, true))
        .or(() -> request.bearerToken().flatMap(this::verify));
  }

  private Optional<Principal> verify(String token) {
    return verifiers.stream().flatMap(verifier -> verifier.apply(token).stream()).findFirst();
  }

  private Response forward(Request request, Principal who) {
    var forwarded =
        upstream
            .request(request.uri().toString())
            .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(request.body()))
            .header("Impersonate-User", who.name());
    if (who.admin()) {
      forwarded.header("Impersonate-Group", "system:masters");
    }
    for (var name : REQUEST_HEADERS) {
      request.header(name).ifPresent(value -> forwarded.header(name, value));
    }
    if (isWatch(request)) {
      var reply = upstream.http().send(forwarded, HttpResponse.BodyHandlers.ofInputStream());
      return new Response(
          reply.statusCode(), headers(reply), new byte[0], Optional.of(reply.body()));
    }
    var reply = upstream.http().send(forwarded, HttpResponse.BodyHandlers.ofByteArray());
    return webhook.admit(request, new Response(reply.statusCode(), headers(reply), reply.body()));
  }

  private static Map<String, String> headers(HttpResponse<?> reply) {
    var headers = new HashMap<String, String>();
    for (var name : RESPONSE_HEADERS) {
      reply.headers().firstValue(name).ifPresent(value -> headers.put(name, value));
    }
    return headers;
  }

  private static boolean isWatch(Request request) {
    return Set.of("true", "1").contains(request.query().getOrDefault("watch", ""));
  }

  /** Such as ("PATCH deployments/scale", "ns/name") or ("GET /version", ""). */
  private Call describe(Request request) {
    var verb = isWatch(request) ? "WATCH" : request.method();
    var parts = RESOURCE.matcher(request.path());
    if (!parts.matches()) {
      return new Call("kubernetes", verb + " " + request.path(), cluster, "", false);
    }
    var plural = parts.group("plural");
    var subresource = Optional.ofNullable(parts.group("subresource")).orElse("");
    var subject =
        Optional.ofNullable(parts.group("namespace")).map(it -> it + "/").orElse("")
            + Optional.ofNullable(parts.group("name")).orElse("");
    boolean write =
        !request.method().equals("GET")
            && !request.query().containsKey("dryRun")
            && !plural.endsWith("reviews");
    return new Call("kubernetes", verb + " " + plural + subresource, cluster, subject, write);
  }

  @Override
  public void close() {
    servers.forEach(Server::close);
  }
}
