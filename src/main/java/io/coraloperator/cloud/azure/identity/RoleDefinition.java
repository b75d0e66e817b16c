package io.coraloperator.cloud.azure.identity;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.authorization.fluent.models.PermissionInner;
import com.azure.resourcemanager.authorization.fluent.models.RoleDefinitionInner;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.support.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A custom role.
 *
 * @param guid in lower case
 * @param otherPermissions its not-actions, data actions and not-data-actions, each with its kind
 */
public record RoleDefinition(
    String guid,
    String name,
    String description,
    List<String> actions,
    List<String> otherPermissions,
    List<String> scopes) {

  static RoleDefinition of(RoleDefinitionInner role) {
    return new RoleDefinition(
        role.name().toLowerCase(Locale.ROOT),
        role.roleName(),
        requireNonNullElse(role.description(), ""),
        listed(role, "", PermissionInner::actions).toList(),
        Stream.of(
                listed(role, "not-action ", PermissionInner::notActions),
                listed(role, "data action ", PermissionInner::dataActions),
                listed(role, "not-data-action ", PermissionInner::notDataActions))
            .flatMap(Function.identity())
            .toList(),
        List.copyOf(role.assignableScopes()));
  }

  /** Those of the given actions that it does not list. */
  public List<String> lacking(List<String> wanted) {
    return without(wanted, actions);
  }

  /** All that it lists besides the given actions. */
  public List<String> beyond(List<String> wanted) {
    return Stream.concat(without(actions, wanted).stream(), otherPermissions.stream()).toList();
  }

  public boolean hasExactly(List<String> wanted) {
    return lacking(wanted).isEmpty() && beyond(wanted).isEmpty();
  }

  /** Whether one of its actions, which may hold wildcards, covers the given one. */
  public boolean grants(String action) {
    return actions.stream().anyMatch(own -> Glob.IGNORING_CASE.matches(own, action));
  }

  public RoleDefinition withOnly(List<String> newActions) {
    return new RoleDefinition(guid, name, description, newActions, List.of(), scopes);
  }

  /** Keeps every scope that it has, and adds those that they do not cover. */
  public RoleDefinition withScopes(List<String> more) {
    var all = new ArrayList<>(scopes);
    for (var scope : more) {
      if (all.stream().noneMatch(own -> Scopes.covers(own, scope))) {
        all.add(scope);
      }
    }
    return new RoleDefinition(guid, name, description, actions, otherPermissions, List.copyOf(all));
  }

  private static List<String> without(List<String> actions, List<String> others) {
    return actions.stream().filter(a -> others.stream().noneMatch(a::equalsIgnoreCase)).toList();
  }

  private static Stream<String> listed(
      RoleDefinitionInner role,
      String kind,
      Function<PermissionInner, @Nullable List<String>> list) {
    return role.permissions().stream()
        .flatMap(
            permission -> requireNonNullElse(list.apply(permission), List.<String>of()).stream())
        .map(action -> kind + action);
  }
}
