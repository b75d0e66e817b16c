package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.LogGroupSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.cloudwatchlogs.model.CreateLogGroupRequest;

/** The log group that an add-on writes to. Add-ons can share one, and none ever deletes it. */
final class LogGroup {
  /** Names the add-on whose retention and key the group has, so that two never take turns. */
  private static final String SET_BY = Owner.PREFIX + "settings-from";

  private final Supplier<EksCluster> cluster;
  private final LogGroupSpec spec;
  private final String name;
  private final String arn;

  private final String addon;

  LogGroup(
      Supplier<EksCluster> cluster,
      ClusterId.Eks id,
      @Nullable LogGroupSpec declared,
      String addon) {
    this.cluster = cluster;
    spec = requireNonNullElse(declared, LogGroupSpec.DEFAULT);
    name = requireNonNullElse(spec.name(), id.name());
    arn =
        "arn:%s:logs:%s:%s:log-group:%s".formatted(id.partition(), id.region(), id.account(), name);

    this.addon = addon;
  }

  public String name() {
    return name;
  }

  /** The right to write to this group, and to no other. */
  public PolicyDocument writing() {
    return PolicyDocument.of(
        Statement.allow("logs:CreateLogStream", "logs:DescribeLogStreams", "logs:PutLogEvents")
            .on(arn + ":*"));
  }

  public Step step() {
    return new Step("the log group", this::observe);
  }

  @Override
  public String toString() {
    return "log group " + name;
  }

  private Finding observe() {
    // The ARN that the tagging calls take cannot hold this character, though a name can.
    if (!spec.existing() && name.contains("#")) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "AWS cannot read the tags of the %s, which show whose it is. Give a logGroup.name with no #, or create the group yourself and set logGroup.existing to true."
              .formatted(this));
    }
    // Groups are listed by name, so an exact match comes first.
    var live =
        logs()
            .call(
                "DescribeLogGroups",
                logs ->
                    logs
                        .describeLogGroupsPaginator(request -> request.logGroupNamePrefix(name))
                        .logGroups()
                        .stream()
                        .findFirst())
            .filter(group -> group.logGroupName().equals(name));
    if (spec.existing()) {
      if (live.isEmpty()) {
        throw new Problem(
            Reason.INVALID_SPEC,
            "The %s does not exist. Create it, or leave logGroup.existing out.".formatted(this));
      }
      return Finding.FINE;
    }
    return live.map(group -> keep(requireNonNullElse(group.retentionInDays(), 0), group.kmsKeyId()))
        .orElseGet(this::create);
  }

  private Finding create() {
    String key = spec.kmsKeyArn();
    var request =
        CreateLogGroupRequest.builder()
            .logGroupName(name)
            .kmsKeyId(key)
            .tags(owner().tags())
            .build();
    Change create =
        Change.create(
            toString(),
            key == null ? List.of() : List.of(FieldChange.set("kmsKeyArn", key)),
            () -> logs().write("CreateLogGroup", logs -> logs.createLogGroup(request)));
    return needed(
        Stream.of(List.of(create), mark(null), retention(0), subscription().ofNewGroup()));
  }

  private Finding keep(int days, @Nullable String key) {
    Map<String, String> tags =
        logs()
            .call(
                "ListTagsForResource",
                logs -> logs.listTagsForResource(request -> request.resourceArn(arn)).tags());
    if (owner().of(tags) != Ownership.MADE) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The %s exists and is somebody else's. Set logGroup.existing to true to use it as it is, or give another logGroup.name."
              .formatted(this));
    }
    List<Change> settings = Stream.concat(retention(days).stream(), key(key).stream()).toList();
    String setBy = tags.get(SET_BY);
    if (!settings.isEmpty() && setBy != null && !setBy.equals(addon)) {
      throw new Problem(
          Reason.ALREADY_CLAIMED,
          "The %s has another retention or key from the add-on %s. Set them in one of the two; if that add-on is gone, remove the group's tag %s."
              .formatted(this, setBy, SET_BY));
    }
    return needed(Stream.of(mark(setBy), settings, subscription().changes()));
  }

  /**
   * Takes the mark if it is free and there are settings to keep, and gives it up once there are
   * none.
   */
  private List<Change> mark(@Nullable String now) {
    boolean sets = spec.retentionDays() != null || spec.kmsKeyArn() != null;
    if (sets && now == null) {
      return update(
          FieldChange.set("tags." + SET_BY, addon),
          "TagResource",
          logs ->
              logs.tagResource(request -> request.resourceArn(arn).tags(Map.of(SET_BY, addon))));
    }
    if (!sets && addon.equals(now)) {
      return update(
          FieldChange.of("tags." + SET_BY, addon, null),
          "UntagResource",
          logs -> logs.untagResource(request -> request.resourceArn(arn).tagKeys(SET_BY)));
    }
    return List.of();
  }

  private List<Change> retention(int now) {
    Integer days = spec.retentionDays();
    if (days == null || days == now) {
      return List.of();
    }
    FieldChange field = FieldChange.of("retentionDays", now, days);
    return days == 0
        ? update(
            field,
            "DeleteRetentionPolicy",
            logs -> logs.deleteRetentionPolicy(request -> request.logGroupName(name)))
        : update(
            field,
            "PutRetentionPolicy",
            logs ->
                logs.putRetentionPolicy(
                    request -> request.logGroupName(name).retentionInDays(days)));
  }

  private List<Change> key(@Nullable String now) {
    String key = spec.kmsKeyArn();
    return key == null || key.equals(now)
        ? List.of()
        : update(
            FieldChange.of("kmsKeyArn", now, key),
            "AssociateKmsKey",
            logs -> logs.associateKmsKey(request -> request.logGroupName(name).kmsKeyId(key)));
  }

  private List<Change> update(
      FieldChange field, String operation, Function<CloudWatchLogsClient, ?> request) {
    return List.of(
        Change.update(toString(), List.of(field), () -> logs().write(operation, request)));
  }

  private static Finding needed(Stream<List<Change>> changes) {
    return Finding.needed(changes.flatMap(List::stream).toList());
  }

  private LogSubscription subscription() {
    return new LogSubscription(logs(), name, Api.OPERATOR + "-" + addon, spec.subscription());
  }

  private Owner owner() {
    return new Owner(cluster.get(), "logs");
  }

  private Service<CloudWatchLogsClient> logs() {
    return cluster.get().session().logs;
  }
}
