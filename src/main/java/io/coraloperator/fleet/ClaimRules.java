package io.coraloperator.fleet;

import io.coraloperator.api.Managed;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What managing a thing takes, as its kind says it.
 *
 * @param proof throws a problem unless the resource can do the job on its cluster
 * @param usesCloud whether a resource on a cluster with an id keeps things in that cloud
 * @param variant equal for resources that can carry on each other's work
 * @param family equal for different things that must not be worked on at once on one cluster
 */
public record ClaimRules<R extends Managed>(
    Runnable proof, Predicate<R> usesCloud, Function<R, String> variant, Optional<String> family) {

  public static <R extends Managed> ClaimRules<R> of(Runnable proof, Predicate<R> usesCloud) {
    return new ClaimRules<>(proof, usesCloud, _ -> "", Optional.empty());
  }
}
