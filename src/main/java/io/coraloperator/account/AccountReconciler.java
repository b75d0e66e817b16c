package io.coraloperator.account;

import io.coraloperator.api.CoralAccount;
import io.coraloperator.cluster.AccountUsers;
import io.coraloperator.engine.Engine;
import io.coraloperator.engine.Observation;
import io.coraloperator.engine.Observer;
import io.coraloperator.engine.Shards;
import io.coraloperator.engine.Teardown;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;

/** Runs CoralAccounts. {@link AccountWork} says what that means. */
@Singleton
@ControllerConfiguration(name = "coralaccount")
public final class AccountReconciler extends Observer<CoralAccount> {
  private final Clouds clouds;
  private final AccountUsers users;
  private final Teardown teardown;
  private final Shards shards;

  AccountReconciler(Engine.Services services, Clouds clouds, AccountUsers users, Shards shards) {
    super(services);
    this.clouds = clouds;
    this.users = users;
    this.teardown = services.teardown();
    this.shards = shards;
  }

  @Override
  protected Passes<CoralAccount> follow(Observation observation) {
    return new AccountWork(observation, clouds, users, teardown, shards.ownName());
  }
}
