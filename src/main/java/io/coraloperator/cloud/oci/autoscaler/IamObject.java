package io.coraloperator.cloud.oci.autoscaler;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.oci.Operation;
import io.coraloperator.cloud.oci.OwnTags;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A dynamic group or policy that the operator keeps under a name of its own choosing. */
abstract class IamObject {

  /** {@code rules} are a policy's statements, or a group's one matching rule. */
  record Stored(String id, String etag, List<String> rules, Map<String, String> tags) {}

  final OkeCluster cluster;
  final String name;
  private final String kind;
  private final String right;

  IamObject(OkeCluster cluster, String kind, String name, String right) {
    this.cluster = cluster;
    this.kind = kind;
    this.name = name;
    this.right = right;
  }

  /** The OCID that a list gives for the name. */
  abstract Optional<String> search();

  /** Empty on a 404, and for one that is deleted. */
  abstract Optional<Stored> get(String id);

  /** Returns the new OCID. */
  abstract String create(String description, List<String> rules, Map<String, String> tags);

  abstract void update(Stored live, List<String> rules, Map<String, String> tags);

  abstract void delete(Stored live);

  final Finding ensure(List<String> rules) {
    Stored live = read().orElse(null);
    if (live == null) {
      return Finding.needed(
          Change.create(
              toString(),
              ruleChanges(List.of(), rules),
              () ->
                  cluster.clients.ocids.put(
                      key(),
                      create(
                          "For the cluster autoscaler of OKE cluster %s. Kept by coral-operator."
                              .formatted(cluster.ocid()),
                          rules,
                          OwnTags.over(Map.of(), cluster)))));
    }
    if (!OwnTags.marks(live.tags(), cluster)) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s exists, and its tags do not say that the operator made it for this cluster. Delete it, and the operator makes its own."
              .formatted(this));
    }
    Map<String, String> tags = OwnTags.over(live.tags(), cluster);
    List<FieldChange> changes = new ArrayList<>(ruleChanges(live.rules(), rules));
    changes.addAll(FieldChange.between("tags.", live.tags(), new TreeMap<>(tags)));
    return changes.isEmpty()
        ? Finding.FINE
        : Finding.needed(Change.update(toString(), changes, () -> update(live, rules, tags)));
  }

  final Finding remove() {
    return read()
        .filter(live -> OwnTags.marks(live.tags(), cluster))
        .<Finding>map(
            live ->
                Finding.needed(
                    Change.delete(
                        toString(),
                        () -> {
                          delete(live);
                          cluster.clients.ocids.invalidate(key());
                        })))
        .orElse(Finding.FINE);
  }

  final Operation operation(String operation) {
    return new Operation(operation, toString(), right);
  }

  @Override
  public final String toString() {
    return kind + " " + name;
  }

  /** A 404 may be a lost right, so only a list shows that there is none. */
  private Optional<Stored> read() {
    return Optional.ofNullable(cluster.clients.ocids.getIfPresent(key()))
        .flatMap(this::get)
        .or(
            () ->
                search()
                    .map(
                        id -> {
                          cluster.clients.ocids.put(key(), id);
                          return get(id)
                              .orElseThrow(() -> cluster.identity().denied(operation("reading")));
                        }));
  }

  private String key() {
    return cluster.ocid() + " " + this;
  }

  private static List<FieldChange> ruleChanges(List<String> from, List<String> to) {
    return Stream.concat(
            onlyIn(from, to).map(rule -> FieldChange.of("rule", rule, null)),
            onlyIn(to, from).map(rule -> FieldChange.set("rule", rule)))
        .toList();
  }

  /** Letter case, spacing and order mean nothing to IAM. */
  private static Stream<String> onlyIn(List<String> rules, List<String> others) {
    return rules.stream()
        .filter(
            rule ->
                others.stream()
                    .noneMatch(
                        other ->
                            other
                                .replaceAll("\\s", "")
                                .equalsIgnoreCase(rule.replaceAll("\\s", ""))));
  }
}
