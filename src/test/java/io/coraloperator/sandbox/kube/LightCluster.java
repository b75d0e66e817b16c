package io.coraloperator.sandbox.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.ClusterHost.PodAccount;
import io.coraloperator.sandbox.ClusterHost.Principal;
import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.fabric8.zjsonpatch.JsonPatch;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of {@link LightClusters}. */
public final class LightCluster implements ClusterHost {
  private static final Pattern RESOURCE =
      Pattern.compile(
          "(?<group>/(?:api|apis/[^/]+)/[^/]+)(?:/namespaces/(?<namespace>[^/]+))?/(?<plural>[^/]+)(?:/(?<name>[^/]+))?(?:/scale)?");
  private static final String AGENT = "zoorik-agent";

  private record Key(String plural, String namespace, String name) {}

  private final String name;
  private final URI endpoint;
  private final String caPem;
  private final ControlPlane controlPlane;
  private final String adminToken = UUID.randomUUID().toString();
  private final Set<String> acceptedTokens = new HashSet<>(Set.of(adminToken));
  private final Map<Key, String> objects = new HashMap<>();
  private Function<String, Optional<Principal>> verifier = _ -> Optional.empty();
  private Function<PodAccount, Map<String, String>> injector = _ -> Map.of();
  private int version;

  LightCluster(String name, URI endpoint, String caPem, ControlPlane controlPlane) {
    this.name = name;
    this.endpoint = endpoint;
    this.caPem = caPem;
    this.controlPlane = controlPlane;
    Stream.of("default", "kube-system")
        .forEach(namespace -> put(new Key("namespaces", "", namespace), object("Namespace")));
  }

  /** The scope of its calls. */
  public String name() {
    return name;
  }

  @Override
  public URI endpoint() {
    return endpoint;
  }

  @Override
  public String caPem() {
    return caPem;
  }

  @Override
  public String adminKubeconfig() {
    return Kubeconfigs.of(name, endpoint, caPem, "token: " + adminToken);
  }

  @Override
  public synchronized void trustTokens(Function<String, Optional<Principal>> cloud) {
    verifier = cloud;
  }

  @Override
  public synchronized void injectEnv(Function<PodAccount, Map<String, String>> cloud) {
    injector = cloud;
  }

  @Override
  public synchronized void shutDown() {
    acceptedTokens.clear();
    verifier = _ -> Optional.empty();
  }

  /** Empty for discovery, which all clusters share. */
  synchronized Optional<Response> answer(String path, Request request) {
    var token = request.bearerToken().orElse("");
    if (!acceptedTokens.contains(token) && verifier.apply(token).isEmpty()) {
      return Optional.of(status(401, "Unauthorized"));
    }
    acceptedTokens.add(token);
    var parts = RESOURCE.matcher(path);
    if (!parts.matches()) {
      return Optional.empty();
    }
    var key =
        new Key(
            parts.group("plural"),
            requireNonNullElse(parts.group("namespace"), ""),
            requireNonNullElse(parts.group("name"), ""));
    if (key.plural().equals("selfsubjectaccessreviews")) {
      // Whoever it lets in is an administrator.
      var review = (ObjectNode) Json.parse(request.text());
      review.putObject("status").put("allowed", true);
      return Optional.of(Response.json(201, review));
    }
    return Optional.of(
        switch (request.method()) {
          case "GET" ->
              key.name().isEmpty()
                  ? list(key, request.query().getOrDefault("labelSelector", ""))
                  : reply(find(key));
          case "DELETE" -> reply(delete(key));
          default -> write(key, request);
        });
  }

  private Response write(Key where, Request request) {
    var type = request.header("Content-Type").orElse("");
    var body =
        type.contains("protobuf")
            ? Protobuf.secret(request.body())
            : request.text().startsWith("\"")
                ? KubeObject.documents(request.text()).getFirst()
                : Json.parse(request.text());
    var key =
        where.name().isEmpty()
            ? new Key(where.plural(), where.namespace(), body.at("/metadata/name").asText())
            : where;
    var old = find(key);
    if (request.method().equals("POST") && old.isPresent()) {
      return status(409, "AlreadyExists");
    }
    boolean patch = request.method().equals("PATCH") && !type.contains("apply");
    if (patch && old.isEmpty()) {
      return status(404, "NotFound");
    }
    var object = patch ? patched(old.get(), body) : (ObjectNode) body;
    // As an API server stores them.
    object
        .path("stringData")
        .forEachEntry(
            (field, text) ->
                object
                    .withObjectProperty("data")
                    .put(field, Base64.getEncoder().encodeToString(text.asText().getBytes(UTF_8))));
    object.remove("stringData");
    object.withObjectProperty("metadata").put("generation", version);
    old.ifPresent(
        before ->
            object
                .withObjectProperty("metadata")
                .set("creationTimestamp", before.at("/metadata/creationTimestamp")));
    if (request.query().containsKey("dryRun")) {
      return Response.json(200, object);
    }
    put(key, object);
    play(key, object);
    return reply(find(key));
  }

  static ObjectNode patched(ObjectNode object, JsonNode patch) {
    if (patch.isArray()) {
      return (ObjectNode) JsonPatch.apply(patch, object);
    }
    patch.forEachEntry(
        (field, value) -> {
          if (value.isNull()) {
            object.remove(field);
          } else {
            object.set(
                field, value.isObject() ? patched(object.withObjectProperty(field), value) : value);
          }
        });
    return object;
  }

  /** What the controllers, the kubelet and the agent would do. */
  private void play(Key key, ObjectNode object) {
    int replicas = object.at("/spec/replicas").asInt(1);
    if (Set.of("deployments", "daemonsets").contains(key.plural())) {
      var status =
          object
              .putObject("status")
              .put("observedGeneration", object.at("/metadata/generation").asLong());
      Stream.of("replicas", "updatedReplicas", "availableReplicas")
          .filter(_ -> key.plural().equals("deployments"))
          .forEach(field -> status.put(field, replicas));
      put(key, object);
    }
    if (key.equals(new Key("deployments", AGENT, AGENT))) {
      var podKey = new Key("pods", AGENT, AGENT);
      objects.remove(podKey);
      if (replicas > 0) {
        put(podKey, podOf(object));
      }
    }
    if (key.plural().equals("secrets")) {
      var token =
          new String(
              Base64.getDecoder().decode(object.at("/data/bootstrap-token").asText()), UTF_8);
      controlPlane
          .redeem(token)
          .ifPresent(
              credential -> {
                var secret = object("Secret");
                secret.putObject("data").put("credential", credential.getBytes(UTF_8));
                put(new Key("secrets", AGENT, "zoorik-agent-credential"), secret);
              });
    }
  }

  private ObjectNode podOf(ObjectNode deployment) {
    var pod = object("Pod").<ObjectNode>setAll(deployment.withObject("/spec/template").deepCopy());
    var annotations = new HashMap<String, String>();
    find(new Key("serviceaccounts", AGENT, AGENT))
        .ifPresent(
            account ->
                account
                    .at("/metadata/annotations")
                    .forEachEntry((key, value) -> annotations.put(key, value.asText())));
    var environment = pod.withArray("/spec/containers/0/env");
    injector
        .apply(new PodAccount(AGENT, AGENT, annotations))
        .forEach((key, value) -> environment.addObject().put("name", key).put("value", value));
    pod.putObject("status").put("phase", "Running");
    return pod;
  }

  private Response list(Key where, String selector) {
    var list = object("List");
    list.putObject("metadata");
    var items = list.putArray("items");
    objects.keySet().stream()
        .filter(
            key ->
                key.plural().equals(where.plural())
                    && (where.namespace().isEmpty() || key.namespace().equals(where.namespace())))
        .flatMap(key -> find(key).stream())
        .filter(object -> selects(selector, object.at("/metadata/labels")))
        .forEach(items::add);
    return Response.json(
        200, where.plural().equals("secrets") ? list.put("kind", "SecretList") : list);
  }

  private static boolean selects(String selector, JsonNode labels) {
    return Pattern.compile("([^,!= ]+)(?:(!?=)([^,]*)| (in|notin) \\(([^)]*)\\))?")
        .matcher(selector)
        .results()
        .allMatch(
            term -> {
              var value = labels.path(term.group(1));
              if (term.group(2) != null) {
                return value.asText().equals(term.group(3)) == term.group(2).equals("=");
              }
              return term.group(4) == null
                  ? !value.isMissingNode()
                  : List.of(term.group(5).split(",", -1)).contains(value.asText())
                      == term.group(4).equals("in");
            });
  }

  private Optional<ObjectNode> delete(Key key) {
    var old = find(key);
    objects
        .keySet()
        .removeIf(
            other ->
                other.equals(key)
                    || (key.plural().equals("namespaces") && other.namespace().equals(key.name())));
    return old;
  }

  private Optional<ObjectNode> find(Key key) {
    return Optional.ofNullable(objects.get(key)).map(text -> (ObjectNode) Json.parse(text));
  }

  private void put(Key key, ObjectNode object) {
    var metadata =
        object
            .withObjectProperty("metadata")
            .put("name", key.name())
            .put("resourceVersion", String.valueOf(++version));
    if (!key.namespace().isEmpty()) {
      metadata.put("namespace", key.namespace());
    }
    metadata.put("uid", UUID.nameUUIDFromBytes((adminToken + key).getBytes(UTF_8)).toString());
    if (!metadata.hasNonNull("creationTimestamp")) {
      metadata.put("creationTimestamp", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    }
    objects.put(key, object.toString());
  }

  private static ObjectNode object(String kind) {
    return Json.object().put("apiVersion", "v1").put("kind", kind);
  }

  private static Response reply(Optional<ObjectNode> object) {
    return object.map(found -> Response.json(200, found)).orElseGet(() -> status(404, "NotFound"));
  }

  private static Response status(int code, String reason) {
    return Response.json(
        code,
        object("Status")
            .put("status", "Failure")
            .put("reason", reason)
            .put("message", reason)
            .put("code", code));
  }
}
