package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.addon.FluentBitSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.plan.Step;
import java.util.List;

/** Fluent Bit's log group in CloudWatch Logs, and its right to write there. */
final class EksFluentBit implements EksService {
  private final ClusterId.Eks id;
  private final FluentBitSpec spec;
  private final LogGroup group;

  EksFluentBit(AddonContext context, FluentBitSpec spec) {
    this.spec = spec;
    id = EksAddons.clusterId(context);
    group = new LogGroup(EksAddons.cluster(context), id, spec.logGroup(), context.addonName());
  }

  @Override
  public PolicyDocument rights() {
    return group.writing();
  }

  @Override
  public void values(JsonBuilder values) {
    values
        .set("cloudWatchLogs.region", id.region())
        .set("cloudWatchLogs.logGroupName", group.name())
        .set("cloudWatchLogs.logStreamPrefix", spec.streamPrefix())
        .set("cloudWatchLogs.autoCreateGroup", false);
  }

  @Override
  public List<Step> prerequisites() {
    return List.of(group.step());
  }
}
