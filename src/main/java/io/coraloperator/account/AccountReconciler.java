package io.coraloperator.account;

import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.fleet.AccountUsers;
import io.coraloperator.operator.CheckController;
import io.coraloperator.operator.CheckedResource;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.watch.Shards;
import io.coraloperator.operator.watch.Teardown;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;

/** The controller of CoralAccounts. {@link AccountChecks} reconciles each one. */
@Singleton
@ControllerConfiguration(name = "coralaccount")
public final class AccountReconciler extends CheckController<CoralAccount> {
  private final Clouds clouds;
  private final AccountUsers users;
  private final Teardown teardown;
  private final Shards shards;

  AccountReconciler(Services services, Clouds clouds, AccountUsers users, Shards shards) {
    super(CoralAccount.class, services);
    this.clouds = clouds;
    this.users = users;
    this.teardown = services.teardown();
    this.shards = shards;
  }

  @Override
  protected Checks<CoralAccount> follow(CheckedResource checked) {
    return new AccountChecks(checked, clouds, users, teardown, shards.ownName());
  }
}
