package io.coraloperator.cloud.aws.iam;

import io.coraloperator.cloud.Ownership;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Takes a workload's roles away: all of them, or those that it has left.
 *
 * @param policies the names of the declared inline policies
 */
record RoleRemoval(Lazy<RoleFinder> finder, Lazy<Association> association, List<String> policies) {
  List<Step> steps() {

    var search = new Lazy<>(() -> finder.get().all());
    Supplier<List<IamRole>> roles = () -> search.get().roles();
    Step rights = new Step("the IAM policy", () -> forEach(roles.get(), this::revoke));
    Step unbound =
        new Step(
            "the Pod Identity association",
            () -> unbinds(roles) ? Finding.needed(association.get().delete()) : Finding.FINE);
    Step deleted = new Step("the IAM role", () -> forEach(roles.get(), this::discard));
    Step complete =
        Step.check(
            "the search for other IAM roles",
            () ->
                search
                    .get()
                    .failure()
                    .ifPresent(
                        failure -> {
                          throw failure;
                        }));
    return List.of(rights, unbound, deleted.needs(rights, unbound), complete);
  }

  /** The role that stays may name some of the others, so it forgets them last. */
  Finding allBut(IamRole kept, List<IamRole> former) {
    return forEach(
        finder.get().withSuccessors(Stream.concat(former.stream(), Stream.of(kept)).toList()),
        role ->
            role.equals(kept)
                ? Stream.of(IamRole.SUCCESSOR, IamRole.PREDECESSOR)
                    .flatMap(start -> role.forget(start).stream())
                : Stream.concat(revoke(role), discard(role)));
  }

  boolean isDone(IamRole role) {
    return !role.exists()
        || (role.ownership() == Ownership.ADOPTED && revoke(role).findAny().isEmpty());
  }

  /** Whether {@link #steps} deletes the workload's association. */
  boolean unbinds() {
    return unbinds(() -> finder.get().all().roles());
  }

  private boolean unbinds(Supplier<List<IamRole>> roles) {
    Association found = association.get();
    return found.isMadeByOperator()
        || (!found.servesAnotherEnd()
            && roles.get().stream()
                .anyMatch(role -> role.ownership() == Ownership.MADE && found.leadsTo(role)));
  }

  private Stream<Change> revoke(IamRole role) {
    return RoleRules.revoke(role, policies);
  }

  private Stream<Change> discard(IamRole role) {
    return RoleRules.discard(role, policies);
  }

  private static Finding forEach(List<IamRole> roles, Function<IamRole, Stream<Change>> changes) {
    return Finding.needed(roles.stream().flatMap(changes).toList());
  }
}
