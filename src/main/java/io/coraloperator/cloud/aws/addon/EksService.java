package io.coraloperator.cloud.aws.addon;

import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.plan.Step;
import java.util.List;

/** What is particular to one service on EKS. {@link EksServiceAccess} does the rest. */
interface EksService {
  /** The policy of its IAM role. */
  PolicyDocument rights();

  /** Sets its values for EKS, over those that every cloud shares. */
  void values(JsonBuilder values);

  /** What it writes to, which must exist before it has its role. */
  default List<Step> prerequisites() {
    return List.of();
  }

  default void refuseOtherCloudsFields() {}
}
