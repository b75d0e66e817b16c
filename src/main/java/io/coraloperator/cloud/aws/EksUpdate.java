package io.coraloperator.cloud.aws;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.function.Consumer;
import software.amazon.awssdk.services.eks.model.DescribeUpdateRequest;
import software.amazon.awssdk.services.eks.model.Update;
import software.amazon.awssdk.services.eks.model.UpdateStatus;

/** How an update of an add-on or a node group stands. */
public record EksUpdate(boolean running, Optional<String> failure) {
  public static Optional<EksUpdate> find(
      EksCluster cluster, Consumer<DescribeUpdateRequest.Builder> which) {
    var request = DescribeUpdateRequest.builder().name(cluster.name()).applyMutation(which).build();
    return cluster
        .eks()
        .find("DescribeUpdate", eks -> eks.describeUpdate(request).update())
        .map(
            update ->
                new EksUpdate(update.status() == UpdateStatus.IN_PROGRESS, failureOf(update)));
  }

  private static Optional<String> failureOf(Update update) {
    if (update.status() != UpdateStatus.FAILED && update.status() != UpdateStatus.CANCELLED) {
      return Optional.empty();
    }
    String errors =
        update.errors().stream()
            .map(error -> " " + error.errorCodeAsString() + ": " + error.errorMessage())
            .collect(joining());
    return Optional.of("Update %s is %s.%s".formatted(update.id(), update.status(), errors));
  }
}
