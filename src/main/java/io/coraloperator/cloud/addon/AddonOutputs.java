package io.coraloperator.cloud.addon;

import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.addon.AddonStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An add-on's own status fields. Each keeps its last value unless this reconcile knows better. */
public final class AddonOutputs {
  public @Nullable String version;
  public @Nullable String resolvedVersion;
  public @Nullable String roleArn;
  public @Nullable String managedIdentity;
  public @Nullable String endpoint;
  public @Nullable ReleaseRecord release;
  public AddonStatus.@Nullable Request lastRequest;
  public @Nullable List<String> executionRoleArns;

  public AddonOutputs(AddonStatus last) {
    version = last.version();
    resolvedVersion = last.resolvedVersion();
    roleArn = last.roleArn();
    managedIdentity = last.managedIdentity();
    endpoint = last.endpoint();
    release = last.release();
    lastRequest = last.lastRequest();
    executionRoleArns = last.executionRoleArns();
  }
}
