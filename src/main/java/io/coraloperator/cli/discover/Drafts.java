package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.schema.Validator;
import io.coraloperator.schema.Violation;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.KubectlYaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/**
 * The manifests of one cluster, as they are found. Each is in Plan mode, and leaves everything when
 * it goes.
 */
final class Drafts {
  /** A manifest, its file in the cluster's folder, and the Secret that holds its values. */
  record Draft(String file, ObjectNode manifest, Optional<ObjectNode> secret) {}

  private static final int LONGEST_PART = 40;

  final String cluster;

  /** The existing roles that the account must allow. */
  final Set<String> roles = new TreeSet<>();

  private final String namespace;
  private final Gaps gaps;
  private final List<Draft> all = new ArrayList<>();

  Drafts(String cluster, String namespace, Gaps gaps) {
    this.cluster = cluster;
    this.namespace = namespace;
    this.gaps = gaps;
  }

  /** Ends in a hash of {@code identity}, so that namesakes differ whichever of them a run sees. */
  static String distinctName(String name, String identity) {
    String plain =
        StringUtils.strip(
            StringUtils.left(
                name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-"), LONGEST_PART),
            "-");
    return (plain.isEmpty() ? "" : plain + "-") + Text.fingerprint(identity, 6);
  }

  static ObjectNode manifest(
      Class<? extends HasMetadata> kind, String namespace, String name, JsonBuilder spec) {
    return JsonBuilder.object(ObjectId.of(kind, namespace, name))
        .set("spec", withoutNulls(spec.node()))
        .node();
  }

  List<Draft> list() {
    return List.copyOf(all);
  }

  void gap(String what) {
    gaps.add(cluster, what);
  }

  <T> Optional<T> read(String what, Supplier<T> read) {
    return gaps.read(cluster, what, read);
  }

  void addCluster(JsonBuilder spec, Optional<ObjectNode> secret) {
    add(CoralCluster.class, "cluster", cluster, spec, secret);
  }

  /** {@code title} is the pool's or the add-on's own name. */
  void addPart(
      Class<? extends ClusterPart> kind,
      String title,
      JsonBuilder spec,
      Optional<ObjectNode> secret) {
    ObjectNode fields =
        new JsonBuilder()
            .set("clusterRef.name", cluster)
            .set("adopt", true)
            .node()
            .setAll(spec.node());
    var whole = new JsonBuilder();
    whole.node().setAll(fields);
    add(
        kind,
        (kind == CoralNodePool.class ? "pool-" : "add-on-") + partName(title),
        cluster + "-" + partName(title),
        whole,
        secret);
  }

  /** Sets values and valuesFrom below {@code prefix}, and gives the Secret if one is needed. */
  Optional<ObjectNode> declareValues(
      JsonBuilder spec, String prefix, String title, ObjectNode values) {
    var split = SplitValues.of(values);
    spec.set(prefix + "values", split.plain().isEmpty() ? null : split.plain());
    if (split.secret().isEmpty()) {
      return Optional.empty();
    }
    String name = cluster + "-" + partName(title) + "-values";
    spec.set(
        prefix + "valuesFrom",
        List.of(new JsonBuilder().set("kind", "Secret").set("name", name).node()));
    return Optional.of(
        JsonBuilder.object(ObjectId.of(Secret.class, namespace, name))
            .set("stringData", Map.of("values.yaml", KubectlYaml.write(split.secret())))
            .node());
  }

  private void add(
      Class<? extends HasMetadata> kind,
      String file,
      String name,
      JsonBuilder spec,
      Optional<ObjectNode> secret) {
    ObjectNode manifest =
        manifest(kind, namespace, name, spec.set("mode", "Plan").set("deletionPolicy", "Orphan"));
    List<Violation> violations = Validator.check(manifest, Optional.empty());
    if (violations.isEmpty()) {
      all.add(new Draft(file + ".yaml", manifest, secret));
    } else {
      gap(
          "%s is left out, since no %s can express it: %s"
              .formatted(file, kind.getSimpleName(), violations.getFirst()));
    }
  }

  private static String partName(String title) {
    return title.matches(Api.LABEL) ? title : distinctName(title, title);
  }

  private static JsonNode withoutNulls(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.removeNulls();
    }
    node.forEach(Drafts::withoutNulls);
    return node;
  }
}
