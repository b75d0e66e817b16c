package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decides which IAM role a request stands for. It only reads, and each role once. */
final class RoleFinder {
  private final Owner owner;
  private final RoleRequest request;
  private final Lazy<Association> association;
  private final Map<String, IamRole> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  RoleFinder(Owner owner, RoleRequest request, Lazy<Association> association) {
    this.owner = owner;
    this.request = request;
    this.association = association;
  }

  /** The named role; else the one tagged for this owner; else a free name. */
  IamRole choose() {
    IamRole role = request.declaredName().map(this::named).or(this::tagged).orElseGet(this::free);
    if (!isLast(role) && isInTheWay(association.get(), role)) {
      throw association.get().inTheWay();
    }
    return role;
  }

  /** Roles of this owner that the workload had before the chosen one. */
  List<IamRole> formerTo(IamRole chosen) {
    Stream<IamRole> recorded =
        request.account().formerArns().stream().flatMap(arn -> at(Optional.of(arn)).stream());
    return withPredecessors(Stream.of(inUse(), recorded, Stream.of(chosen)).flatMap(roles -> roles))
        .stream()
        .filter(role -> !role.name().equalsIgnoreCase(chosen.name()))
        .toList();
  }

  /**
   * Every role of this owner that could be found.
   *
   * @param failure why there may be more
   */
  record Search(List<IamRole> roles, Optional<Interruption> failure) {}

  /** A read that fails hides no role that the others lead to. */
  Search all() {
    List<String> arns = new ArrayList<>(request.lastRoleArn().stream().toList());
    Optional<Interruption> failure = Optional.empty();
    List<Supplier<List<String>>> sources =
        List.of(
            () -> association.get().roleArn().stream().toList(),
            () ->
                Stream.concat(
                        request.account().irsaArn().stream(),
                        request.account().formerArns().stream())
                    .toList());
    for (Supplier<List<String>> source : sources) {
      switch (Read.of(source)) {
        case Read.Found(List<String> found) -> arns.addAll(found);
        case Read.Failed(Interruption problem) -> failure = Optional.of(problem);
        case Read.Absent<List<String>> _ -> {}
      }
    }
    Stream<IamRole> inUse = arns.stream().flatMap(arn -> at(Optional.of(arn)).stream());
    Stream<IamRole> named =
        Stream.concat(request.declaredName().stream(), request.defaultNames().stream())
            .map(this::read);
    return new Search(withSuccessors(withPredecessors(Stream.concat(inUse, named))), failure);
  }

  /** Those that are this owner's, each after the roles that only its tags lead to. */
  private List<IamRole> withPredecessors(Stream<IamRole> roles) {
    return roles
        .flatMap(
            role -> Stream.concat(role.predecessors().stream().map(this::read), Stream.of(role)))
        .filter(IamRole::isTaggedForOwner)
        .distinct()
        .toList();
  }

  /**
   * Adds the roles of changes that were taken back or overtaken. They come first, because only the
   * tags of the others lead to them.
   */
  List<IamRole> withSuccessors(List<IamRole> roles) {
    Stream<IamRole> abandoned =
        roles.stream()
            .flatMap(role -> role.successors().stream())
            .flatMap(name -> at(Optional.of(owner.cluster().iamArn("role/" + name))).stream())
            .filter(role -> role.isTaggedForOwner() && !roles.contains(role));
    return Stream.concat(abandoned, roles.stream()).distinct().toList();
  }

  /**
   * Whether the association is somebody else's and leads elsewhere. Terraform's has no tags, so it
   * is adopted with its role, and an edit of it from then on is drift.
   */
  boolean isInTheWay(Association found, IamRole chosen) {
    boolean ours =
        found.isMadeByOperator()
            || (chosen.ownership() == Ownership.ADOPTED && isLast(chosen))
            || found.leadsTo(chosen)
            || at(found.roleArn()).filter(IamRole::isTaggedForOwner).isPresent();
    return found.id().isPresent() && (!ours || found.servesAnotherEnd());
  }

  private boolean isLast(IamRole role) {
    return role.exists() && request.lastRoleArn().equals(Optional.of(role.arn()));
  }

  private IamRole named(String name) {
    IamRole role = read(name);
    CoralAccount account = owner.cluster().account();
    if (role.ownership() == Ownership.FOREIGN && !account.getSpec().allowsRole(role.arn())) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The role %s exists and is for something else, or is not tagged %s=%s. Name another role; or, to use this one as it is, have it added to spec.allowedRoles of CoralAccount %s."
              .formatted(
                  role.arn(),
                  VendorNames.CLUSTER_TAG,
                  owner.cluster().arn(),
                  account.getMetadata().getName()));
    }
    return role;
  }

  /** The status still has the former role when the workload has moved to its successor. */
  private Optional<IamRole> tagged() {
    return Stream.concat(inUse(), request.defaultNames().stream().map(this::read))
        .filter(IamRole::isTaggedForOwner)
        .findFirst()
        .map(
            first ->
                inUse()
                    .filter(role -> first.precedes(role) && role.isTaggedForOwner())
                    .findFirst()
                    .orElse(first));
  }

  /** A role that was deleted comes back under its name, so that its ARN stays. */
  private IamRole free() {
    Optional<String> stranger =
        request
            .account()
            .irsaArn()
            .filter(arn -> !request.lastRoleArn().equals(Optional.of(arn)))
            .filter(arn -> at(Optional.of(arn)).map(IamRole::exists).orElse(true));
    if (stranger.isPresent()) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The service account %s has the role %s, which is not tagged %s=%s. To keep that role, name it in the manifest and allow it in spec.allowedRoles of the CoralAccount. To replace it, name a new one."
              .formatted(
                  request.workload(),
                  stranger.get(),
                  VendorNames.CLUSTER_TAG,
                  owner.cluster().arn()));
    }
    return Stream.concat(
            at(request.lastRoleArn()).stream(), request.defaultNames().stream().map(this::read))
        .filter(role -> !role.exists())
        .findFirst()
        .orElseThrow(
            () ->
                new Problem(
                    Reason.FOREIGN_OBJECT,
                    "The IAM roles %s exist and are not tagged %s=%s, so they are somebody else's. Give a free role name in the manifest, or delete one of them."
                        .formatted(
                            String.join(" and ", request.defaultNames()),
                            VendorNames.CLUSTER_TAG,
                            owner.cluster().arn())));
  }

  /** Lazy, so that a settled reconcile reads one role. */
  private Stream<IamRole> inUse() {
    return Stream.<Supplier<Optional<String>>>of(
            request::lastRoleArn, () -> association.get().roleArn(), request.account()::irsaArn)
        .flatMap(arn -> at(arn.get()).stream());
  }

  /**
   * Empty for a role of another account. Once the workload's own role is known, the same goes for
   * one that the operator may not read, so that pointing at it blocks no repair or removal.
   */
  private Optional<IamRole> at(Optional<String> arn) {
    try {
      return arn.filter(text -> text.startsWith(owner.cluster().iamArn("role/")))
          .map(text -> read(text.substring(text.lastIndexOf('/') + 1)));
    } catch (Problem problem) {
      if (problem.reason() == Reason.CLOUD_ACCESS_DENIED
          && request.lastRoleArn().isPresent()
          && !request.lastRoleArn().equals(arn)) {
        return Optional.empty();
      }
      throw problem;
    }
  }

  private IamRole read(String name) {
    return byName.computeIfAbsent(
        name,
        _ ->
            IamRole.read(
                owner,
                name,
                role ->
                    isLast(role)
                        || (request.lastRoleArn().isEmpty()
                            && association.get().isMadeByOperator()
                            && association.get().leadsTo(role))));
  }
}
