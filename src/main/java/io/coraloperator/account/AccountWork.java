package io.coraloperator.account;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.AccountStatus;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.Managed;
import io.coraloperator.api.SignInRecord;
import io.coraloperator.cluster.AccountUsers;
import io.coraloperator.engine.Check;
import io.coraloperator.engine.Finding;
import io.coraloperator.engine.Observation;
import io.coraloperator.engine.Observer;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Problem;
import io.coraloperator.engine.Reason;
import io.coraloperator.engine.Step;
import io.coraloperator.engine.Summary;
import io.coraloperator.engine.Teardown;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The passes over one CoralAccount: its finalizer, and a check of each of its clouds. */
final class AccountWork implements Observer.Passes<CoralAccount> {
  private static final int MOST_NAMED = 10;

  private final Observation observation;
  private final Clouds clouds;
  private final AccountUsers users;
  private final Teardown teardown;
  private final String shard;

  /** Each has its own back-off, so a cloud that fails causes no calls to the others. */
  private final Map<Cloud, Check> checks = new EnumMap<>(Cloud.class);

  private final Map<Cloud, SignInRecord> signIns = new EnumMap<>(Cloud.class);

  AccountWork(
      Observation observation, Clouds clouds, AccountUsers users, Teardown teardown, String shard) {
    this.observation = observation;
    this.clouds = clouds;
    this.users = users;
    this.teardown = teardown;
    this.shard = shard;
  }

  @Override
  public Optional<Duration> run(CoralAccount account, Pass pass) {
    if (account.isMarkedForDeletion()) {
      return awaitUsers(account, pass);
    }
    observation.setFinalizer(pass, CoralAccount.FINALIZER, users.inUse(account, pass));
    Duty duty = Duty.of(shard, account, Instant.now());
    if (duty == Duty.NONE) {
      observation.leaveToAnother();
      return Optional.of(Duty.INTERVAL);
    }
    List<Check> made =
        Cloud.declaredIn(account.getSpec()).stream().map(cloud -> check(cloud, account)).toList();
    if (duty == Duty.REPORT || made.stream().allMatch(Check::passed)) {
      Instant checkedAt =
          made.stream().map(Check::madeAt).max(Instant::compareTo).orElseGet(Instant::now);
      observation.report(
          pass,
          made,
          Optional.empty(),
          heldRemovals(account, pass),
          summary ->
              status(
                  account, summary, shard, checkedAt.truncatedTo(ChronoUnit.SECONDS).toString()));
    } else {
      observation.leaveToAnother();
    }
    return Optional.of(
        made.stream()
            .map(check -> Duration.between(Instant.now(), check.dueAt()))
            .map(wait -> Collections.max(List.of(wait, Duration.ofMillis(1))))
            .min(Duration::compareTo)
            .orElse(Duty.INTERVAL));
  }

  private Check check(Cloud cloud, CoralAccount account) {
    Check check = checks.computeIfAbsent(cloud, _ -> observation.newCheck(Duty.INTERVAL));
    check.refresh(
        account,
        pass ->
            new Step("the sign-in to " + cloud.title, () -> signIn(cloud, account, pass))
                .reports(cloud.condition));
    return check;
  }

  private Finding signIn(Cloud cloud, CoralAccount account, Pass pass) {
    signIns.remove(cloud);
    SignInRecord signIn = clouds.verify(cloud, account, pass);
    signIns.put(cloud, signIn);
    return signIn.verifiedAt() != null
        ? Finding.FINE
        : Finding.fine(
            "%s was not asked, since no region is known. Add the key region to the Secret, or declare a cluster."
                .formatted(cloud.title));
  }

  /** Argo CD runs no health check on a resource that is being deleted, but does on its account. */
  private Map<String, Problem> heldRemovals(CoralAccount account, Pass pass) {
    long held = users.heldRemovals(account, pass);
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
  private Optional<Duration> awaitUsers(CoralAccount account, Pass pass) {
    List<Managed> holders =
        account.hasFinalizer(CoralAccount.FINALIZER) ? keepers(account, pass) : List.of();
    if (holders.isEmpty()) {
      observation.setFinalizer(pass, CoralAccount.FINALIZER, false);
      observation.leaveToAnother();
      return Optional.empty();
    }
    signIns.clear();
    AccountStatus last = account.lastStatus();
    observation.report(
        pass,
        List.of(),
        Optional.of(new Problem(Reason.WAITING_FOR_DEPENDENTS, keptBy(account, holders))),
        heldRemovals(account, pass),
        summary -> status(account, summary, last.checkedBy(), last.checkedAt()));
    return Optional.of(Duty.INTERVAL);
  }

  /** What goes with its CRD is left as it is, and needs no account. */
  private List<Managed> keepers(CoralAccount account, Pass pass) {
    if (teardown.definitionIsGoing(account, pass)
        || teardown.definitionIsGoing(new CoralCluster(), pass)) {
      return List.of();
    }
    return users.holders(account, pass).stream()
        .collect(groupingBy(Managed::getKind))
        .values()
        .stream()
        .filter(kind -> !teardown.definitionIsGoing(kind.getFirst(), pass))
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
      CoralAccount account, Summary summary, @Nullable String by, @Nullable String at) {
    return new AccountStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.lastHandledReconcileAt(),
        lastSignIn(Cloud.AWS, account),
        lastSignIn(Cloud.AZURE, account),
        lastSignIn(Cloud.OCI, account),
        by,
        at);
  }

  private @Nullable SignInRecord lastSignIn(Cloud cloud, CoralAccount account) {
    if (!cloud.isIn(account.getSpec())) {
      return null;
    }
    SignInRecord latest = signIns.get(cloud);
    return latest == null ? cloud.signInOf(account.lastStatus()) : latest;
  }
}
