package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.RestartRule;

/**
 * How an IAM role shows in the pods of the agent or of a service, and when they are restarted for
 * it.
 */
public final class EksInjection {
  /** On a service account, gives its pods a role by IRSA. */
  public static final String ROLE_ANNOTATION = "eks.amazonaws.com/role-arn";

  /** What a pod then has in its environment. */
  public static final String ROLE_VARIABLE = "AWS_ROLE_ARN";

  private EksInjection() {}

  public static Restart.Injection of(WorkloadRole role) {
    return switch (role.identity()) {
      case IRSA -> byIrsa(role, role.role().arn());
      case POD_IDENTITY ->
          new Restart.Injection(
              "AWS_CONTAINER_CREDENTIALS_FULL_URI",
              role.associationId()
                  .map(id -> id + " " + role.role().arn())
                  .orElse(FieldChange.KNOWN_LATER),
              false,
              role.effectiveAt(),
              role.formerRoles().isEmpty() ? RestartRule.IF_LACKING : RestartRule.ONCE);
    };
  }

  /** The annotated role may be in another AWS account. */
  public static Restart.Injection byIrsa(WorkloadRole role, String annotatedArn) {
    return new Restart.Injection(
        ROLE_VARIABLE,
        annotatedArn,
        true,
        role.effectiveAt(),
        role.associationId().isPresent() ? RestartRule.LATER : RestartRule.IF_LACKING);
  }
}
