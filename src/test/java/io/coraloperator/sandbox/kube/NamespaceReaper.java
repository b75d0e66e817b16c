package io.coraloperator.sandbox.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Stands in for the namespace controller: empties a deleted namespace, honouring finalizers. */
public final class NamespaceReaper implements AutoCloseable {
  private static final String DISCOVERY =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

  private final ApiServer server;
  private final Loop loop = new Loop();

  public NamespaceReaper(ApiServer server) {
    this.server = server;
    loop.start(server, List.of("/api/v1/namespaces"), this::sweep);
  }

  private boolean sweep() {
    boolean finished = true;
    for (var namespace :
        server.get("/api/v1/namespaces?fieldSelector=status.phase=Terminating").path("items")) {
      finished &= reap((ObjectNode) namespace);
    }
    return finished;
  }

  private boolean reap(ObjectNode namespace) {
    var name = namespace.at("/metadata/name").asText();
    var left = server.keysIn(name);
    if (!left.isEmpty()) {
      occupied(name, left).forEach(this::empty);
      left = server.keysIn(name);
    }
    if (left.isEmpty()) {
      namespace.putObject("spec");
      server.send("PUT", "/api/v1/namespaces/" + name + "/finalize", "application/json", namespace);
    }
    return left.isEmpty();
  }

  /** The collections that hold these keys, or all if a key does not go by a collection's name. */
  private List<String> occupied(String namespace, List<String> keys) {
    var all = collections(namespace);
    var plurals =
        keys.stream()
            .map(key -> lastPart(StringUtils.substringBeforeLast(key, "/" + namespace + "/")))
            .collect(Collectors.toSet());
    return all.stream().map(NamespaceReaper::lastPart).toList().containsAll(plurals)
        ? all.stream().filter(path -> plurals.contains(lastPart(path))).toList()
        : all;
  }

  private static String lastPart(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private void empty(String collection) {
    try {
      server.send(server.request(collection).DELETE());
    } catch (KubernetesClientException e) {
      if (e.getCode() != 404) {
        throw e;
      }
    }
  }

  private List<String> collections(String namespace) {
    var paths = new ArrayList<String>();
    for (var root : List.of("/api", "/apis")) {
      for (var group :
          server.send(server.request(root).header("Accept", DISCOVERY)).path("items")) {
        var version = group.at("/versions/0");
        var base =
            (root + "/" + group.at("/metadata/name").asText() + "/").replace("//", "/")
                + version.path("version").asText();
        version
            .path("resources")
            .valueStream()
            .filter(NamespaceReaper::isContent)
            .map(it -> base + "/namespaces/" + namespace + "/" + it.path("resource").asText())
            .forEach(paths::add);
      }
    }
    return paths;
  }

  private static boolean isContent(JsonNode resource) {
    return resource.path("scope").asText().equals("Namespaced")
        && resource
            .path("verbs")
            .valueStream()
            .anyMatch(it -> it.asText().equals("deletecollection"));
  }

  @Override
  public void close() {
    loop.close();
  }
}
