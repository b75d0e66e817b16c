package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.LogGroupSpec;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.cloudwatchlogs.model.PutSubscriptionFilterRequest;
import software.amazon.awssdk.services.cloudwatchlogs.model.SubscriptionFilter;

/** One add-on's subscription filter on a log group. Other filters are left alone. */
record LogSubscription(
    Service<CloudWatchLogsClient> service,
    String group,
    String name,
    LogGroupSpec.@Nullable Subscription wanted) {
  List<Change> ofNewGroup() {
    return from(Optional.empty());
  }

  List<Change> changes() {
    return from(
        service.call(
            "DescribeSubscriptionFilters",
            logs ->
                logs
                    .describeSubscriptionFiltersPaginator(request -> request.logGroupName(group))
                    .subscriptionFilters()
                    .stream()
                    .filter(found -> found.filterName().equals(name))
                    .findFirst()));
  }

  @Override
  public String toString() {
    return "subscription filter of log group " + group;
  }

  private List<Change> from(Optional<SubscriptionFilter> now) {
    if (wanted == null) {
      return now.isEmpty() ? List.of() : List.of(Change.delete(toString(), this::delete));
    }
    var request =
        PutSubscriptionFilterRequest.builder()
            .logGroupName(group)
            .filterName(name)
            .destinationArn(wanted.destinationArn())
            .filterPattern(requireNonNullElse(wanted.filterPattern(), "").strip())
            .build();
    List<FieldChange> fields =
        Stream.of(
                FieldChange.of(
                    "destinationArn",
                    now.map(SubscriptionFilter::destinationArn).orElse(null),
                    request.destinationArn()),
                FieldChange.of(
                    "filterPattern",
                    now.map(SubscriptionFilter::filterPattern).orElse(""),
                    request.filterPattern()))
            .filter(field -> !Objects.equals(field.from(), field.to()))
            .toList();
    return fields.isEmpty()
        ? List.of()
        : List.of(
            new Change(
                now.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
                toString(),
                fields,
                () -> put(request)));
  }

  private void delete() {
    service.delete(
        "DeleteSubscriptionFilter",
        logs ->
            logs.deleteSubscriptionFilter(request -> request.logGroupName(group).filterName(name)));
  }

  /** A function's policy is its owner's to keep, so the operator only says what it lacks. */
  private void put(PutSubscriptionFilterRequest request) {
    try {
      service.write("PutSubscriptionFilter", logs -> logs.putSubscriptionFilter(request));
    } catch (Problem refusal) {
      throw refusal.reason() == Reason.CLOUD_REJECTED
              && request.destinationArn().contains(":lambda:")
          ? refusal.saying(
              "%s The function must let CloudWatch Logs invoke it: aws lambda add-permission --function-name %s --statement-id cloudwatch-logs --action lambda:InvokeFunction --principal logs.amazonaws.com --source-arn ARN, with the ARN of log group %s."
                  .formatted(refusal.getMessage(), request.destinationArn(), group))
          : refusal;
    }
  }
}
