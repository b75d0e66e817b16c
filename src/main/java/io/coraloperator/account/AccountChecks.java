package io.coraloperator.account;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Managed;
import io.coraloperator.api.account.AccountStatus;
import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.fleet.AccountUsers;
import io.coraloperator.operator.Check;
import io.coraloperator.operator.CheckController;
import io.coraloperator.operator.CheckedResource;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.operator.watch.Teardown;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles one CoralAccount: keeps its finalizer, and checks its sign-in to each of its clouds.
 */
final class AccountChecks implements CheckController.Checks<CoralAccount> {
  private static final int MOST_NAMED = 10;

  private final CheckedResource checked;
  private final Clouds clouds;
  private final AccountUsers users;
  private final Teardown teardown;
  private final String shard;

  /** Each has its own back-off, so a cloud that fails causes no calls to the others. */
  private final Map<CloudSection, Check> checks = new EnumMap<>(CloudSection.class);

  private final Map<CloudSection, SignInRecord> signIns = new EnumMap<>(CloudSection.class);

  AccountChecks(
      CheckedResource checked, Clouds clouds, AccountUsers users, Teardown teardown, String shard) {
    this.checked = checked;
    this.clouds = clouds;
    this.users = users;
    this.teardown = teardown;
    this.shard = shard;
  }

  @Override
  public Optional<Duration> run(CoralAccount account, ReconcileContext context) {
    if (account.isMarkedForDeletion()) {
      return awaitUsers(account, context);
    }
    checked.setFinalizer(context, CoralAccount.FINALIZER, users.inUse(account, context));
    ReportingDuty duty = ReportingDuty.of(shard, account, context.now());
    if (duty == ReportingDuty.NONE) {
      checked.leaveToAnother();
      return Optional.of(ReportingDuty.INTERVAL);
    }
    List<Check> made =
        CloudSection.declaredIn(account.getSpec()).stream()
            .map(section -> check(section, account))
            .toList();
    if (duty == ReportingDuty.REPORT || made.stream().allMatch(Check::passed)) {
      Instant checkedAt =
          made.stream().map(Check::madeAt).max(Instant::compareTo).orElseGet(() -> context.now());
      checked.report(
          context,
          made,
          Optional.empty(),
          heldRemovals(account, context),
          summary ->
              status(
                  account, summary, shard, checkedAt.truncatedTo(ChronoUnit.SECONDS).toString()));
    } else {
      checked.leaveToAnother();
    }
    return Optional.of(
        made.stream()
            .map(check -> Duration.between(context.now(), check.dueAt()))
            .map(wait -> Collections.max(List.of(wait, Duration.ofMillis(1))))
            .min(Duration::compareTo)
            .orElse(ReportingDuty.INTERVAL));
  }

  private Check check(CloudSection section, CoralAccount account) {
    Check check = checks.computeIfAbsent(section, _ -> checked.newCheck(ReportingDuty.INTERVAL));
    check.refresh(
        account,
        context ->
            new Step("the sign-in to " + section.title, () -> signIn(section, account, context))
                .reports(section.condition));
    return check;
  }

  private Finding signIn(CloudSection section, CoralAccount account, ReconcileContext context) {
    signIns.remove(section);
    Cloud cloud = clouds.of(section);
    SignInRecord signIn =
        cloud.verify(account, users.anyCluster(account, cloud.service()), context);
    signIns.put(section, signIn);
    return signIn.verifiedAt() != null
        ? Finding.FINE
        : Finding.fine(
            "%s was not asked, since no region is known. Add the key region to the Secret, or declare a cluster."
                .formatted(section.title));
  }

  /** Argo CD runs no health check on a resource that is being deleted, but does on its account. */
  private Map<String, Problem> heldRemovals(CoralAccount account, ReconcileContext context) {
    long held = users.heldRemovals(account, context);
    return held == 0
        ? Map.of()
        : Map.of(
            "RemovalsHeld",
            new Problem(
                Reason.REMOVAL_HELD,
                "%s held on this account's clusters. kubectl get coral -A -o wide shows which, and the ways out."
                    .formatted(held == 1 ? "1 removal is" : held + " removals are")));
  }

  /** No cloud is asked, so any shard may write this: they all come to the same. */
  private Optional<Duration> awaitUsers(CoralAccount account, ReconcileContext context) {
    List<Managed> holders =
        account.hasFinalizer(CoralAccount.FINALIZER) ? keepers(account, context) : List.of();
    if (holders.isEmpty()) {
      checked.setFinalizer(context, CoralAccount.FINALIZER, false);
      checked.leaveToAnother();
      return Optional.empty();
    }
    signIns.clear();
    AccountStatus last = account.lastStatus();
    checked.report(
        context,
        List.of(),
        Optional.of(new Problem(Reason.WAITING_FOR_DEPENDENTS, keptBy(account, holders))),
        heldRemovals(account, context),
        summary -> status(account, summary, last.checkedBy(), last.checkedAt()));
    return Optional.of(ReportingDuty.INTERVAL);
  }

  /** What goes with its CRD is left as it is, and needs no account. */
  private List<Managed> keepers(CoralAccount account, ReconcileContext context) {
    if (teardown.definitionIsGoing(account, context)
        || teardown.definitionIsGoing(new CoralCluster(), context)) {
      return List.of();
    }
    return users.holders(account, context).stream()
        .collect(groupingBy(Managed::getKind))
        .values()
        .stream()
        .filter(kind -> !teardown.definitionIsGoing(kind.getFirst(), context))
        .flatMap(List::stream)
        .toList();
  }

  static String keptBy(CoralAccount account, List<Managed> holders) {
    String named =
        holders.stream()
            .map(holder -> holder.getKind() + " " + holder.qualifiedName())
            .sorted()
            .limit(MOST_NAMED)
            .collect(joining(", "));
    return ("This CoralAccount is being deleted, and serves only removals."
            + " To call that off, run kubectl patch coralaccount %s --type=merge"
            + " -p '{\"metadata\":{\"finalizers\":null}}' and apply its manifest again, which removes nothing."
            + " Otherwise it stays until these are deleted or use another account: %s%s.")
        .formatted(
            account.getMetadata().getName(),
            named,
            holders.size() > MOST_NAMED ? " and " + (holders.size() - MOST_NAMED) + " more" : "");
  }

  private AccountStatus status(
      CoralAccount account, CommonStatus summary, @Nullable String by, @Nullable String at) {
    return AccountStatus.of(
        summary.observedGeneration(),
        summary.conditions(),
        summary.lastHandledReconcileAt(),
        section -> lastSignIn(section, account),
        by,
        at);
  }

  private @Nullable SignInRecord lastSignIn(CloudSection section, CoralAccount account) {
    if (!section.isIn(account.getSpec())) {
      return null;
    }
    SignInRecord latest = signIns.get(section);
    return latest == null ? section.signInOf(account.lastStatus()) : latest;
  }
}
