package io.coraloperator.addon;

import io.coraloperator.api.AddonStatus;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.engine.Summary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An add-on's own status fields. Each keeps its last value unless this pass knows better. */
final class Outputs {
  @Nullable String version;
  @Nullable String resolvedVersion;
  @Nullable String roleArn;
  @Nullable String endpoint;
  @Nullable ReleaseRecord release;
  AddonStatus.@Nullable Request lastRequest;
  @Nullable List<String> executionRoleArns;

  Outputs(AddonStatus last) {
    version = last.version();
    resolvedVersion = last.resolvedVersion();
    roleArn = last.roleArn();
    endpoint = last.endpoint();
    release = last.release();
    lastRequest = last.lastRequest();
    executionRoleArns = last.executionRoleArns();
  }

  AddonStatus status(
      Summary summary,
      ClaimRecord claim,
      @Nullable RemovalRecord removal,
      String addon,
      @Nullable String clusterNotFoundSince) {
    return new AddonStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.plan(),
        summary.lastHandledReconcileAt(),
        claim,
        removal,
        addon,
        version,
        resolvedVersion,
        roleArn,
        endpoint,
        release,
        lastRequest,
        executionRoleArns,
        clusterNotFoundSince);
  }
}
