package io.coraloperator.agent;

import static java.util.stream.Collectors.joining;

import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What Zoorik's own installer checks and adapts. Both happen at the first install alone, and what
 * was adapted is kept on the release, so a running agent is never upgraded because its cluster has
 * grown.
 */
final class Platform {
  private static final int OLDEST_MINOR = 30;
  private static final String OPENSHIFT = "openshift";

  /**
   * The vendor's memory for a cluster of more than so many pods. Below these, the chart's defaults
   * fit.
   */
  private enum Size {
    LARGE(20_000, "1Gi", "2Gi", "512Mi", "1Gi"),
    MEDIUM(5_000, "512Mi", "1Gi", "256Mi", "512Mi");

    private final int above;
    private final String agentRequest;
    private final String agentLimit;
    private final String webhookRequest;
    private final String webhookLimit;

    Size(
        int above,
        String agentRequest,
        String agentLimit,
        String webhookRequest,
        String webhookLimit) {
      this.above = above;
      this.agentRequest = agentRequest;
      this.agentLimit = agentLimit;
      this.webhookRequest = webhookRequest;
      this.webhookLimit = webhookLimit;
    }
  }

  private record Fit(boolean openShift, Optional<Size> size) {
    static Fit parse(String mark) {
      List<String> words = List.of(mark.split("[.]", -1));
      return new Fit(
          words.contains(OPENSHIFT),
          Stream.of(Size.values()).filter(size -> words.contains(size.name())).findFirst());
    }

    String mark() {
      return Stream.concat(
              Stream.of(OPENSHIFT).filter(_ -> openShift), size.map(Size::name).stream())
          .collect(joining("."));
    }
  }

  private final InstalledAgent agent;
  private final Lazy<Fit> fit = new Lazy<>(this::findFit);

  Platform(InstalledAgent agent) {
    this.agent = agent;
  }

  void requireSupported() {
    if (!isFirstInstall()) {
      return;
    }
    ObjectApi api = agent.live.api();
    String version = api.kubernetesVersion();
    Matcher minor = Pattern.compile("v?1[.]([0-9]{1,3}).*").matcher(version);
    if (minor.matches() && Integer.parseInt(minor.group(1)) < OLDEST_MINOR) {
      throw new Problem(
          Reason.UNSUPPORTED_CLUSTER,
          "The cluster runs Kubernetes %s, and Coral's agent needs 1.%d or later, so nothing was created. Upgrade the cluster."
              .formatted(version, OLDEST_MINOR));
    }
    if (!api.any(Kind.NODE, "kubernetes.io/arch in (amd64,arm64)") && api.any(Kind.NODE, "")) {
      throw new Problem(
          Reason.UNSUPPORTED_CLUSTER,
          "None of the cluster's nodes is amd64 or arm64, for which Coral's agent is built, so nothing was created. Add such a node.");
    }
    var _ = fit.get();
  }

  Map<Mark, String> marks() {
    String mark = fit.get().mark();
    return mark.isEmpty() ? Map.of() : Map.of(Mark.FITTED, mark);
  }

  /** Adds what the cluster calls for, where the user's values do not speak of it. */
  Values fitted(Values users) {
    var values = new JsonBuilder();
    if (fit.get().openShift() && !users.covers(List.of(OPENSHIFT))) {
      values.set(OPENSHIFT, true);
    }
    fit.get()
        .size()
        .ifPresent(
            size -> {
              memory(values, users, "agent", size.agentRequest, size.agentLimit);
              memory(values, users, "webhook", size.webhookRequest, size.webhookLimit);
            });
    return values.node().isEmpty() ? users : users.overlay(Values.of(values.node()));
  }

  /** Half of a pair could put the request above the limit. */
  private static void memory(
      JsonBuilder values, Values users, String part, String request, String limit) {
    if (Stream.of("requests", "limits")
        .noneMatch(bound -> users.covers(List.of(part, "resources", bound, "memory")))) {
      values
          .set(part + ".resources.requests.memory", request)
          .set(part + ".resources.limits.memory", limit);
    }
  }

  private Fit findFit() {
    if (!isFirstInstall()) {
      return Fit.parse(agent.release.mark(Mark.FITTED).orElse(""));
    }
    int pods = agent.live.api().count(Kind.POD);
    return new Fit(
        agent.live.serves(
            new ObjectId("security.openshift.io/v1", "SecurityContextConstraints", "", "")),
        Stream.of(Size.values()).filter(size -> pods > size.above).findFirst());
  }

  private boolean isFirstInstall() {
    return agent.release.current().isEmpty() && agent.unreleased().isEmpty();
  }
}
