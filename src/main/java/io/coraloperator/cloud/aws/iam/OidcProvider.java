package io.coraloperator.cloud.aws.iam;

import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;

/**
 * The cluster's issuer in IAM, which IRSA needs. Other workloads share it, so it is only checked.
 */
final class OidcProvider {
  private OidcProvider() {}

  static Finding registered(EksCluster eks) {
    var audiences =
        eks.session()
            .iam
            .find(
                "GetOpenIDConnectProvider",
                iam ->
                    iam.getOpenIDConnectProvider(
                            get -> get.openIDConnectProviderArn(eks.oidcProviderArn()))
                        .clientIDList());
    if (!audiences.orElse(List.of()).contains("sts.amazonaws.com")) {
      throw new Problem(
          Reason.OIDC_PROVIDER_MISSING,
          "IRSA needs the IAM OIDC provider %s, with the audience sts.amazonaws.com. Create it (aws iam create-open-id-connect-provider --url https://%s --client-id-list sts.amazonaws.com), or use Pod Identity."
              .formatted(eks.oidcProviderArn(), eks.facts().issuer()));
    }
    return Finding.FINE;
  }
}
