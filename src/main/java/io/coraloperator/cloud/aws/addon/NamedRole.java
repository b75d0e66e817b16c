package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.aws.iam.OwnPolicy;
import io.coraloperator.cloud.aws.iam.WorkloadRole;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The existing IAM role of spec.role.arn, if the manifest names one. */
record NamedRole(AddonContext context) {
  Optional<String> arn() {
    return Optional.ofNullable(context.spec().roleOrDefault().arn());
  }

  /** The same, if it is in another AWS account. That account sees to its trust and rights. */
  Optional<String> outside() {
    return arn().filter(arn -> !arn.contains("::" + EksAddons.clusterId(context).account() + ":"));
  }

  /** Its name, if it is in the cluster's own account. */
  Optional<String> localName() {
    return arn()
        .filter(_ -> outside().isEmpty())
        .map(arn -> StringUtils.substringAfterLast(arn, '/'));
  }

  void check() {
    if (outside().isEmpty()) {
      var policy =
          new OwnPolicy(
              EksAddons.cluster(context), EksAddons.clusterId(context), context.addonName());
      arn().ifPresent(arn -> EksServiceAccess.existingRole(context, policy, arn, "spec.role.arn"));
      return;
    }
    EksAddons.cluster(context).get().requireAllowed(outside().orElseThrow(), "spec.role.arn");
    if (context.spec().roleOrDefault().identity() == EksOptions.Identity.POD_IDENTITY) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "A role in another AWS account is given by IRSA. Leave spec.role.identity out.");
    }
  }

  /** Refuses an association that would hide a role in another account. */
  void requireNoAssociation(WorkloadRole role) {
    outside()
        .flatMap(_ -> role.foreignAssociationId())
        .ifPresent(
            id -> {
              throw new Problem(
                  Reason.FOREIGN_OBJECT,
                  "The service account has somebody else's Pod Identity association (%s), which EKS prefers to spec.role.arn. Delete it where it was made."
                      .formatted(id));
            });
  }
}
