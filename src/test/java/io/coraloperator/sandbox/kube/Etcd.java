package io.coraloperator.sandbox.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Gatherers;
import org.apache.commons.lang3.function.Failable;

/** The one etcd that all the API servers of a sandbox share, each under its own prefix. */
public final class Etcd implements AutoCloseable {
  private static final int MOST_IN_A_TRANSACTION = 128;

  private final URI uri = URI.create("http://127.0.0.1:" + Child.freePort());
  private final Client http = new Client();
  private final Workspace workspace;
  private final Child process;
  private final Map<String, NavigableMap<String, Long>> index = new HashMap<>();
  private final Map<String, NavigableMap<String, Long>> copies = new HashMap<>();
  private long indexed;

  public Etcd(Workspace workspace) {
    this.workspace = workspace;
    var peer = "http://127.0.0.1:" + Child.freePort();
    process =
        new Child(
            List.of(
                "etcd",
                "--data-dir=" + workspace.path("etcd"),
                "--listen-client-urls=" + uri,
                "--advertise-client-urls=" + uri,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer,
                "--heartbeat-interval=200",
                "--election-timeout=1000",
                "--unsafe-no-fsync"),
            Child.THRIFTY_GO,
            workspace.path("etcd.log"));
    process.awaitStarted(() -> http.get(uri.resolve("/health")).statusCode() == 200);
  }

  URI uri() {
    return uri;
  }

  /** Brings {@link #versions} up to date. */
  public void catchUp() {
    long latest =
        call("range", Json.object().put("key", encode("none"))).at("/header/revision").asLong();
    synchronized (index) {
      if (indexed == 0) {
        indexed = 1;
        Thread.startVirtualThread(this::keepIndex);
      }
      while (indexed < latest) {
        Failable.run(index::wait);
      }
    }
  }

  /**
   * The revision of each key of a server, but for events and Leases, on which no controller acts.
   * It is the same map for as long as none changes.
   */
  NavigableMap<String, Long> versions(String server) {
    synchronized (index) {
      return copies.computeIfAbsent(
          server, _ -> new TreeMap<>(index.getOrDefault(server, Collections.emptyNavigableMap())));
    }
  }

  private void note(JsonNode event) {
    indexed = event.at("/kv/mod_revision").asLong();
    var path = decode(event.at("/kv/key")).split("/", 3);
    var server = path[1];
    var key = path[2];
    if (!key.startsWith("leases/") && !key.startsWith("events/")) {
      index
          .computeIfAbsent(server, _ -> new TreeMap<>())
          .compute(key, (_, _) -> event.path("type").asText().equals("DELETE") ? null : indexed);
      copies.remove(server);
    }
  }

  /** Follows every write, which costs far less than listing the keys each time. */
  private void keepIndex() {
    var all = Json.object();
    all.putObject("create_request")
        .put("key", encode("/"))
        .put("range_end", encode("0"))
        .put("start_revision", 1);
    try (var lines =
        http.send(
                HttpRequest.newBuilder(uri.resolve("/v3/watch"))
                    .POST(HttpRequest.BodyPublishers.ofString(all.toString())),
                HttpResponse.BodyHandlers.ofLines())
            .body()) {
      lines
          .map(line -> Json.parse(line).at("/result/events"))
          .forEach(
              events -> {
                synchronized (index) {
                  events.forEach(this::note);
                  index.notifyAll();
                }
              });
    } catch (UncheckedIOException closed) {
      // The sandbox has ended.
    }
  }

  /** Each key below the folder, without that and its slash. */
  List<String> keys(String folder) {
    return call("range", below(folder).put("keys_only", true))
        .path("kvs")
        .valueStream()
        .map(entry -> decode(entry.path("key")).substring(folder.length() + 1))
        .toList();
  }

  private static ObjectNode below(String folder) {
    return Json.object().put("key", encode(folder + "/")).put("range_end", encode(folder + "0"));
  }

  private static String decode(JsonNode text) {
    return new String(Base64.getDecoder().decode(text.asText()), UTF_8);
  }

  Snapshot snapshot(String prefix) {
    return new Snapshot(prefix);
  }

  @Override
  public void close() {
    process.close();
    http.close();
    workspace.remove("etcd");
  }

  private JsonNode call(String operation, ObjectNode request) {
    var response =
        http.send(
            HttpRequest.newBuilder(uri.resolve("/v3/kv/" + operation))
                .POST(HttpRequest.BodyPublishers.ofString(request.toString())));
    if (response.statusCode() != 200) {
      throw new IllegalStateException("etcd refused " + operation + ": " + response.body());
    }
    return Json.parse(response.body());
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  /** The keys under a prefix at one moment. Keys and values stay in base64, as etcd sends them. */
  final class Snapshot {
    private final ObjectNode range;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, Long> revisions = new HashMap<>();

    private Snapshot(String prefix) {
      range = below(prefix);
      for (var entry : call("range", range).path("kvs")) {
        values.put(entry.path("key").asText(), entry.path("value").asText());
        revisions.put(entry.path("key").asText(), entry.path("mod_revision").asLong());
      }
    }

    /** Goes back to that moment. Watchers see plain deletions; no finalizer has a say. */
    void restore() {
      var stale = new HashMap<>(values);
      var deletions = new ArrayList<ObjectNode>();
      for (var entry : call("range", range.deepCopy().put("keys_only", true)).path("kvs")) {
        var key = entry.path("key").asText();
        if (!values.containsKey(key)) {
          deletions.add(Json.object().set("request_delete_range", Json.object().put("key", key)));
        } else if (revisions.get(key) == entry.path("mod_revision").asLong()) {
          stale.remove(key);
        }
      }
      deletions.stream()
          .gather(Gatherers.windowFixed(MOST_IN_A_TRANSACTION))
          .forEach(batch -> call("txn", Json.object().set("success", Json.tree(batch))));
      stale.forEach(
          (key, value) -> {
            var reply = call("put", Json.object().put("key", key).put("value", value));
            revisions.put(key, reply.at("/header/revision").asLong());
          });
    }
  }
}
