package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.addon.FargateLoggingSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.PlainObjects;
import io.coraloperator.cloud.aws.iam.IamRole;
import io.coraloperator.cloud.aws.iam.OwnPolicy;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Fargate's built-in log router: its ConfigMap, its log group, and the execution roles' right to
 * write there.
 */
final class FargateLogging implements Addon {
  private static final ObjectId CONFIG =
      ObjectId.of(ConfigMap.class, "aws-observability", "aws-logging");
  private static final String RECORD = "the record of the execution roles";
  private static final int MOST_CHARACTERS = 5300;
  private static final String METADATA_FILTER =
      """
      [FILTER]
          Name kubernetes
          Match kube.*
          Merge_Log On
          Buffer_Size 0
          Kube_Meta_Cache_TTL 300s
      """;

  private final AddonContext context;
  private final List<String> roleArns;
  private final LogGroup group;
  private final OwnPolicy policy;
  private final Map<String, String> files = new TreeMap<>();
  private final PlainObjects config;

  private final ExecutionRoles granted;

  FargateLogging(AddonContext context, FargateLoggingSpec spec) {
    this.context = context;
    ClusterId.Eks id = EksAddons.clusterId(context);
    roleArns = spec.executionRoleArns().stream().map(String::strip).distinct().toList();
    granted = new ExecutionRoles(context, CONFIG.namespace());
    group = new LogGroup(EksAddons.cluster(context), id, spec.logGroup(), context.addonName());
    policy = new OwnPolicy(EksAddons.cluster(context), id, context.addonName());
    files.put(
        "output.conf",
        """
        [OUTPUT]
            Name cloudwatch_logs
            Match *
            region %s
            log_group_name %s
            log_stream_prefix %s
            auto_create_group false
        """
            .formatted(id.region(), group.name(), spec.streamPrefix()));
    files.put(
        "filters.conf",
        (spec.includeKubernetesMetadata() ? METADATA_FILTER : "")
            + requireNonNullElse(JsonBuilder.lines(spec.filters()), ""));
    files.put("parsers.conf", requireNonNullElse(JsonBuilder.lines(spec.parsers()), ""));
    files.values().removeIf(String::isEmpty);
    config =
        new PlainObjects(
            context,
            () -> false,
            ConfigMap.class,
            List.of(JsonBuilder.object(CONFIG).set("data", files).node()));
  }

  @Override
  public void ensure(Steps steps, Step held) {
    var roles =
        new Lazy<>(
            () ->
                roleArns.stream()
                    .map(
                        arn ->
                            EksServiceAccess.existingRole(
                                context, policy, arn, "spec.fargateLogging.executionRoleArns"))
                    .toList());
    Step valid =
        steps.add(
            Step.check(
                    "the logging configuration",
                    () -> {
                      requireShortEnough();
                      roles.get();
                      config.requireOursOrAdopted(CONFIG);
                    })
                .needs(held));
    Step logs = steps.add(group.step().needs(valid));
    Step namespace =
        steps.add(
            context
                .namespace(CONFIG.namespace(), Map.of("aws-observability", "enabled"))
                .needs(logs));
    Step recorded =
        steps.add(new Step(RECORD, () -> granted.record(granted.and(roleArns))).needs(namespace));
    boolean managed = context.spec().roleOrDefault().policy() == AddonRole.Policy.MANAGED;
    Step rights =
        steps.add(
            new Step("the execution roles' policy", () -> grant(roles.get(), managed))
                .needs(recorded));
    if (!managed) {
      steps.add(policy.removal().needs(rights));
    }
    Step revoked =
        steps.add(
            revocation(
                    () ->
                        granted.and(List.of()).stream()
                            .filter(arn -> roleArns.stream().noneMatch(arn::equalsIgnoreCase))
                            .toList())
                .needs(held));
    steps.add(new Step(RECORD, () -> granted.record(roleArns)).needs(recorded, revoked));
    config.ensure(steps, rights);
  }

  @Override
  public void remove(Steps steps, Step after, boolean clusterGone) {
    steps.add(
        Step.branch(
                "the logging configuration",
                following -> {
                  if (!clusterGone && config.isOthers(CONFIG)) {
                    following.add(
                        new Step(
                            "the logging configuration",
                            () -> Finding.fine("The adopted Fargate logging stays.")));
                    return;
                  }
                  config.remove(following, after, clusterGone);
                  Step revoked =
                      following.add(
                          revocation(
                              () ->
                                  clusterGone
                                      ? granted.lastKnownAnd(roleArns)
                                      : granted.and(roleArns)));
                  following.add(policy.removal());
                  if (!clusterGone) {
                    following.add(new Step(RECORD, () -> granted.record(List.of())).needs(revoked));
                  }
                })
            .needs(after));
  }

  @Override
  public boolean isInstalled() {
    return context.live().get(CONFIG).isPresent();
  }

  @Override
  public void report(AddonOutputs outputs) {
    outputs.executionRoleArns = granted.known();
  }

  private Finding grant(List<IamRole> roles, boolean managed) {

    List<Change> changes = new ArrayList<>(managed ? policy.define(group.writing()) : List.of());
    for (IamRole role : roles) {
      if (managed) {
        changes.addAll(policy.attachTo(role));
        changes.addAll(policy.removeInlineFrom(role));
      } else {
        changes.addAll(policy.inlineIn(role, group.writing()));
      }
    }
    return Finding.needed(changes);
  }

  private Step revocation(Supplier<List<String>> arns) {
    return new Step(
        "the policy of former execution roles",
        () ->
            Finding.needed(
                arns.get().stream()
                    .flatMap(arn -> policy.existingRole(arn).stream())
                    .flatMap(
                        role ->
                            Stream.concat(
                                policy.removeInlineFrom(role).stream(),
                                policy.detachFrom(role).stream()))
                    .toList()));
  }

  private void requireShortEnough() {
    int length = files.values().stream().mapToInt(String::length).sum();
    if (length > MOST_CHARACTERS) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "Fargate takes %d characters of logging configuration, and this has %d. Shorten filters or parsers."
              .formatted(MOST_CHARACTERS, length));
    }
  }
}
