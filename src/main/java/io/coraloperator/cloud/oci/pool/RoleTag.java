package io.coraloperator.cloud.oci.pool;

import com.oracle.bmc.identity.model.TagNamespaceSummary;
import com.oracle.bmc.identity.requests.ListTagNamespacesRequest;
import com.oracle.bmc.identity.requests.ListTagsRequest;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.oci.Operation;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The defined tag that tells IAM a node's autoscaler role. OCI ignores the letter case of its
 * names.
 */
record RoleTag(String namespace, AutoscalerRole role) {
  /** Each namespace's role tag, as {@code oke.cluster_autoscaler=allowed}. */
  static List<String> allIn(@Nullable Map<String, Map<String, Object>> tags) {
    List<String> found = new ArrayList<>();
    if (tags != null) {
      tags.forEach(
          (namespace, keys) ->
              keys.forEach(
                  (key, value) -> {
                    if (key.equalsIgnoreCase(AutoscalerRole.TAG)) {
                      found.add(namespace + "." + key + "=" + value);
                    }
                  }));
    }
    return found;
  }

  static Optional<String> roleIn(@Nullable Map<String, Map<String, Object>> tags) {
    return allIn(tags).stream()
        .sorted()
        .map(tag -> StringUtils.substringAfter(tag, '='))
        .findFirst();
  }

  /** A pool with no role needs no tag, and so no tag namespace. */
  boolean isIn(@Nullable Map<String, Map<String, Object>> tags) {
    return role == AutoscalerRole.DISABLED
        ? allIn(tags).stream().allMatch(tag -> Strings.CI.endsWith(tag, "=" + role))
        : allIn(tags).stream().anyMatch(toString()::equalsIgnoreCase);
  }

  /** OKE tags the nodes under its own principal, whose rights the operator cannot see. */
  static String withCure(String failure) {
    return Strings.CI.contains(failure, "tag namespace")
        ? failure
            + " Let OKE use the tag with this policy statement, and the same for 'nodepool': Allow any-user to use tag-namespaces in tenancy where request.principal.type = 'cluster'."
        : failure;
  }

  /**
   * The same tags with this as the only role, since one in a former namespace could still grant
   * rights.
   */
  Map<String, Map<String, Object>> over(@Nullable Map<String, Map<String, Object>> tags) {
    Map<String, Map<String, Object>> result = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (tags != null) {
      tags.forEach((name, keys) -> result.put(name, new HashMap<>(keys)));
    }
    if (role == AutoscalerRole.DISABLED) {
      result
          .values()
          .forEach(
              keys ->
                  keys.replaceAll(
                      (key, value) ->
                          key.equalsIgnoreCase(AutoscalerRole.TAG) ? role.toString() : value));
      return result;
    }
    result.values().forEach(keys -> keys.keySet().removeIf(AutoscalerRole.TAG::equalsIgnoreCase));
    result
        .computeIfAbsent(namespace, _ -> new HashMap<>())
        .put(AutoscalerRole.TAG, role.toString());
    result.values().removeIf(Map::isEmpty);
    return result;
  }

  void requireDefinition(OkeCluster cluster) {
    var iam = cluster.identity();
    var namespaces =
        ListTagNamespacesRequest.builder()
            .compartmentId(cluster.tenancy())
            .includeSubcompartments(true)
            .build();
    String id =
        iam
            .list(
                new Operation("ListTagNamespaces", "the tenancy", "use tag-namespaces"),
                it -> it.getPaginators().listTagNamespacesRecordIterator(namespaces))
            .stream()
            .filter(found -> found.getName().equalsIgnoreCase(namespace) && !found.getIsRetired())
            .map(TagNamespaceSummary::getId)
            .findFirst()
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.TAG_NAMESPACE_MISSING,
                        "The tenancy has no active tag namespace %s. Make it with oci iam tag-namespace create, and its key %s with oci iam tag create, or name another in spec.oke.tagNamespace."
                            .formatted(namespace, AutoscalerRole.TAG)));
    var keys = ListTagsRequest.builder().tagNamespaceId(id).build();
    if (iam
        .list(
            new Operation("ListTags", "tag namespace " + namespace, "use tag-namespaces"),
            it -> it.getPaginators().listTagsRecordIterator(keys))
        .stream()
        .noneMatch(
            key -> key.getName().equalsIgnoreCase(AutoscalerRole.TAG) && !key.getIsRetired())) {
      throw new Problem(
          Reason.TAG_NAMESPACE_MISSING,
          "Tag namespace %s has no active key %s. Run: oci iam tag create --tag-namespace-id %s --name %2$s --description \"Autoscaler role\""
              .formatted(namespace, AutoscalerRole.TAG, id));
    }
  }

  @Override
  public String toString() {
    return namespace + "." + AutoscalerRole.TAG + "=" + role;
  }
}
