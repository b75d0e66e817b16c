package io.coraloperator.cloud.aws.iam;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Read;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.StringUtils;

/**
 * The IAM roles that a workload's service account names.
 *
 * @param clusterGone asked when a read fails, since a cluster that is gone names none
 */
public record AccountRoles(LiveObjects live, Workload workload, BooleanSupplier clusterGone) {

  /** Stands in for the tags of a new role that is not the operator's to tag. */
  private static final String FORMER = Api.GROUP + "/former-roles";

  Optional<String> irsaArn() {
    return annotation(EksInjection.ROLE_ANNOTATION);
  }

  List<String> formerArns() {
    return List.of(StringUtils.split(annotation(FORMER).orElse("")));
  }

  List<Change> recordFormer(List<String> arns) {
    if (formerArns().equals(arns) || live.get(id()).isEmpty()) {
      return List.of();
    }
    return List.of(
        Change.record(
            live.describe(id()), () -> live.annotate(id(), FORMER, String.join(" ", arns))));
  }

  private Optional<String> annotation(String name) {
    return switch (Read.optional(() -> live.get(id()))) {
      case Read.Found(ObjectNode account) ->
          Optional.ofNullable(account.at("/metadata/annotations").path(name).textValue());
      case Read.Failed(Interruption problem) when !clusterGone.getAsBoolean() -> throw problem;
      case Read.Failed<ObjectNode> _, Read.Absent<ObjectNode> _ -> Optional.empty();
    };
  }

  private ObjectId id() {
    return ObjectId.of(ServiceAccount.class, workload.namespace(), workload.serviceAccount());
  }
}
