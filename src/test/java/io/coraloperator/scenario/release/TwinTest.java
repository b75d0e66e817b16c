package io.coraloperator.scenario.release;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;

/**
 * Drives one cluster with plain helm and another with the operator, and holds their live objects to
 * each other.
 */
abstract class TwinTest extends ChartTest {
  private static final List<String> OF_ONE_CLUSTER =
      List.of("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields");

  Target control;
  KubeObject addon;
  private String chart;
  private Installer plain;

  /** Every object that either release has had. */
  private final Set<ObjectId> seen = new LinkedHashSet<>();

  @BeforeEach
  final void leaseControl() {
    control = leaseTarget();
  }

  /** With an installer, both clusters start from its release, and the operator takes one over. */
  void begin(
      Optional<Installer> first,
      Installer controlHelm,
      String chartName,
      String version,
      String values) {
    chart = chartName;
    plain = controlHelm;
    helm(plain, control, version, values);
    first.ifPresent(
        installer -> {
          helm(installer, target, version, values);
          installer.sign(target, () -> renderedIn(target));
        });

    var mark = traffic.mark();
    valuesFile(values);
    addon =
        ready(
            addon(
                "adopt: true, release: {name: app}, chart: {name: %s, version: %s}, valuesFrom: [{kind: ConfigMap, name: values}]"
                    .formatted(chart, version)));
    if (first.isPresent()) {
      assertThat(writesSince(mark))
          .as("a take-over only marks the release")
          .allMatch(write -> write.subject().contains("sh.helm.release"));
    }
    assertTwins("the install");
  }

  void change(String version, String values) {
    helm(plain, control, version, values);
    valuesFile(values);
    addon.edit("spec: {chart: {version: %s}}".formatted(version));
    letPass(Duration.ofSeconds(1));
    assertTwins("the change to " + version + " with\n" + values);
  }

  /** Edits only the operator's cluster. */
  void tamper(String what, Runnable edit) {
    edit.run();
    nextCheck();
    assertTwins(what);
  }

  void remove(boolean adopted) {
    addon.delete();
    awaitGone(addon);
    if (!adopted) {
      plain.helm(control, "uninstall", "app");
    }
    letPass(Duration.ofSeconds(1));
    assertThat(objects(target)).as("after the removal").isEqualTo(objects(control));
  }

  /** The objects of the present revision. */
  List<ObjectId> rendered() {
    return renderedIn(control);
  }

  static KubeObject in(Target cluster, ObjectId id) {
    return cluster.object(id.apiVersion(), id.kind(), id.namespace(), id.name());
  }

  /** Takes out what differs between any two installs, such as a generated key. */
  void evenOut(ObjectNode object) {}

  private void helm(Installer installer, Target cluster, String version, String values) {
    installer.helm(
        cluster,
        "upgrade",
        "--install",
        "--reset-values",
        "app",
        repository.ociUrl() + "/" + chart,
        "--version=" + version,
        "--disable-openapi-validation",
        "--values=" + sandbox.workspace().write("twin.yaml", values));
  }

  private void assertTwins(String step) {
    assertSettled(addon);
    seen.addAll(rendered());
    var expected = objects(control);
    objects(target)
        .forEach(
            (id, object) ->
                assertThat(object).as("%s after %s", id, step).isEqualTo(expected.get(id)));
  }

  private Map<ObjectId, Optional<JsonNode>> objects(Target cluster) {
    return seen.stream()
        .collect(
            toMap(
                id -> id,
                id ->
                    in(cluster, id)
                        .find()
                        .filter(object -> !object.path("metadata").has("deletionTimestamp"))
                        .map(object -> comparable((ObjectNode) object))));
  }

  private JsonNode comparable(ObjectNode object) {
    object.remove("status");
    object.withObjectProperty("metadata").remove(OF_ONE_CLUSTER);
    object.withObject("/metadata/annotations").remove("deprecated.daemonset.template.generation");
    if (object.get("spec") instanceof ObjectNode spec) {
      spec.remove(List.of("clusterIP", "clusterIPs"));
    }
    evenOut(object);
    return object;
  }
}
