package io.coraloperator.account;

import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.aws.Aws;
import io.coraloperator.cloud.azure.AzureAccounts;
import io.coraloperator.cloud.oci.OciAccounts;
import io.coraloperator.fleet.AccountUsers;
import io.coraloperator.operator.ReconcileContext;
import jakarta.inject.Singleton;

/** Asks a cloud whether it accepts an account's credentials, in one call that needs no right. */
@Singleton
record Clouds(Aws aws, AzureAccounts azure, OciAccounts oci, AccountUsers users) {
  /** A cluster only lends its region, which the credentials and the network are meant for. */
  SignInRecord verify(CloudSection cloud, CoralAccount account, ReconcileContext context) {
    return switch (cloud) {
      case AWS -> aws.verify(account, users.anyCluster(account, ClusterId.Eks.class), context);
      case AZURE -> azure.verify(account, context);
      case OCI -> oci.verify(account, users.anyCluster(account, ClusterId.Oke.class), context);
    };
  }
}
