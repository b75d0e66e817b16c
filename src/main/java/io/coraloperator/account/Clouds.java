package io.coraloperator.account;

import io.coraloperator.api.ClusterId;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.SignInRecord;
import io.coraloperator.aws.Aws;
import io.coraloperator.azure.AzureAccounts;
import io.coraloperator.cluster.AccountUsers;
import io.coraloperator.engine.Pass;
import io.coraloperator.oci.OciAccounts;
import jakarta.inject.Singleton;

/** Asks a cloud whether it accepts an account's credentials, in one call that needs no right. */
@Singleton
record Clouds(Aws aws, AzureAccounts azure, OciAccounts oci, AccountUsers users) {
  /** A cluster only lends its region, which the credentials and the network are meant for. */
  SignInRecord verify(Cloud cloud, CoralAccount account, Pass pass) {
    return switch (cloud) {
      case AWS -> aws.verify(account, users.anyCluster(account, ClusterId.Eks.class), pass);
      case AZURE -> azure.verify(account, pass);
      case OCI -> oci.verify(account, users.anyCluster(account, ClusterId.Oke.class), pass);
    };
  }
}
