package io.coraloperator.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * What the benchmarks share: fleets of CoralClusters, a clock, CPU and memory readings, the table.
 */
abstract class Benchmark extends SandboxTest {
  static final Duration CLOUD_LAG = Duration.ofMillis(100);
  static final Predicate<Call> CLOUD =
      call -> !Set.of("kubernetes", "coral", "registry").contains(call.service());

  private static final Path TABLE = Path.of("target", "bench.md");
  private static final Duration LIMIT = Duration.ofMinutes(15);
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final int CLUSTERS_PER_AWS_ACCOUNT = 100;

  /** A cluster in a simulated cloud, with its Secrets stored and its manifest ready to apply. */
  record Member(String name, ClusterHost host, String id, String account, String token) {}

  /** Members of one AWS account. */
  record EksFleet(AwsAccount aws, List<EksCluster> clusters, List<Member> members) {}

  private SharedIndexInformer<GenericKubernetesResource> watch;

  @BeforeEach
  final void watchClusters() {
    watch = resources().inNamespace(namespace).inform();
  }

  @AfterEach
  final void stopWatching() {
    watch.close();
    // A fleet's record is large enough for its garbage collection to stall the next benchmark.
    traffic.forget();
  }

  private static MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      resources() {
    return management()
        .client()
        .genericKubernetesResources(
            new ResourceDefinitionContext.Builder()
                .withGroup("coral-operator.io")
                .withVersion("v1alpha1")
                .withPlural("coralclusters")
                .withKind("CoralCluster")
                .withNamespaced(true)
                .build());
  }

  EksFleet eksFleet(int size, Supplier<ClusterHost> hosts) {
    var aws = sandbox.aws().newAccount();
    var account =
        account(
            "aws",
            Json.object().put("endpoint", sandbox.aws().endpoint().toString()),
            aws.secretData());
    var fleet = new EksFleet(aws, new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < size; i++) {
      var host = hosts.get();
      var cluster = aws.addCluster("c" + NAMES.incrementAndGet(), host);
      fleet.clusters().add(cluster);
      fleet.members().add(member(cluster.name(), host, cluster.arn(), account));
    }
    return fleet;
  }

  List<Member> eksMembers(int size, Supplier<ClusterHost> hosts) {
    return IntStream.iterate(size, left -> left > 0, left -> left - CLUSTERS_PER_AWS_ACCOUNT)
        .boxed()
        .flatMap(
            left -> eksFleet(Math.min(left, CLUSTERS_PER_AWS_ACCOUNT), hosts).members().stream())
        .toList();
  }

  /** All in one subscription. */
  List<Member> aksMembers(Tenant tenant, int size, Supplier<ClusterHost> hosts) {
    var account =
        account(
            "azure",
            tenant.accountSpec(),
            Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    var subscription = tenant.newSubscription();
    return Stream.generate(hosts)
        .limit(size)
        .map(
            host -> {
              var cluster =
                  tenant.addCluster(subscription, "fleet", "c" + NAMES.incrementAndGet(), host);
              return member(cluster.name(), host, cluster.id(), account);
            })
        .toList();
  }

  private String account(String cloud, ObjectNode access, Map<String, String> credentials) {
    var name = "account-" + NAMES.incrementAndGet();
    secret(name, credentials);
    access.putObject("credentialsSecretRef").put("namespace", namespace).put("name", name);
    management()
        .apply(
            namespace,
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: %s}, spec: {allowedNamespaces: ['*'], %s: %s}}"
                .formatted(name, cloud, access));
    return name;
  }

  private Member member(String name, ClusterHost host, String id, String account) {
    return new Member(name, host, id, account, tokenSecret(name));
  }

  /** Seconds from the first apply until all are Ready. */
  double onboard(List<Member> members) {
    return seconds(
        () -> {
          declare(members, "Apply");
          awaitAll(members, "Reconciled");
        });
  }

  void declare(List<Member> members, String mode) {
    members.forEach(
        member ->
            resources()
                .inNamespace(namespace)
                .resource(
                    Json.MAPPER.convertValue(
                        KubeObject.documents(
                                """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralCluster
        metadata: {name: %s, annotations: {coral-operator.io/confirm-removal: 'true'}}
        spec: {clusterResourceId: '%s', accountRef: {name: %s}, mode: %s, agent: %s}
        """
                                    .formatted(
                                        member.name(),
                                        member.id(),
                                        member.account(),
                                        mode,
                                        agentSpec(member.name())))
                            .getFirst(),
                        GenericKubernetesResource.class))
                .create());
  }

  /** Seconds from a change to every manifest until each has the reason at its new generation. */
  @CanIgnoreReturnValue
  double change(List<Member> members, String spec, String reason) {
    var before =
        members.stream()
            .collect(
                Collectors.toMap(
                    Member::name, member -> seen(member).getMetadata().getGeneration()));
    return seconds(
        () -> {
          patch(members, "spec: " + spec);
          awaitEach(
              members,
              seen ->
                  seen.getMetadata().getGeneration() > before.get(seen.getMetadata().getName())
                      && has(seen, reason));
        });
  }

  /** Seconds from asking each for a reconcile until all have had it. */
  double check(List<Member> members) {
    var request = UUID.randomUUID().toString();
    return seconds(
        () -> {
          patch(
              members,
              "metadata: {annotations: {coral-operator.io/reconcile-at: '%s'}}".formatted(request));
          awaitEach(
              members,
              seen ->
                  request.equals(seen.get("status", "lastHandledReconcileAt"))
                      && has(seen, "Reconciled"));
        });
  }

  double disconnect(List<Member> members) {
    return seconds(
        () -> {
          members.forEach(
              member -> resources().inNamespace(namespace).withName(member.name()).delete());
          spinUntil(() -> members.stream().allMatch(member -> seen(member) == null));
        });
  }

  void awaitAll(List<Member> members, String reason) {
    awaitEach(members, seen -> has(seen, reason));
  }

  void patch(List<Member> members, String yaml) {
    var patch = KubeObject.documents(yaml).getFirst().toString();
    members.forEach(
        member ->
            resources()
                .inNamespace(namespace)
                .resource(seen(member))
                .patch(PatchContext.of(PatchType.JSON_MERGE), patch));
  }

  private void awaitEach(List<Member> members, Predicate<GenericKubernetesResource> done) {
    members.forEach(member -> spinUntil(() -> seen(member) != null && done.test(seen(member))));
  }

  void spinUntil(BooleanSupplier done) {
    var end = Instant.now().plus(LIMIT);
    while (!done.getAsBoolean()) {
      assertThat(Instant.now()).isBefore(end);
      LockSupport.parkNanos(2_000_000);
    }
  }

  private GenericKubernetesResource seen(Member member) {
    return watch.getStore().getByKey(namespace + "/" + member.name());
  }

  static boolean has(GenericKubernetesResource seen, String reason) {
    Number observed = seen.get("status", "observedGeneration");
    if (observed == null || observed.longValue() != seen.getMetadata().getGeneration()) {
      return false;
    }
    assertThat(seen.<String>get("status", "conditions", 2, "status"))
        .as(() -> "Stalled: " + seen.get("status"))
        .isEqualTo("False");
    return reason.equals(seen.get("status", "conditions", 0, "reason"));
  }

  /** The operator's own reconcile timer for a kind: its "count", or its "sum" in seconds. */
  static double reconcileTimer(String kind, String figure) {
    return operator()
        .metrics()
        .lines()
        .filter(
            line -> line.startsWith("coral_pass_duration_seconds_" + figure) && line.contains(kind))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  static double median(int runs, DoubleSupplier run) {
    return DoubleStream.generate(run).limit(runs).sorted().toArray()[runs / 2];
  }

  @FormatMethod
  static void report(String work, String target, @FormatString String format, Object... figures) {
    var row =
        "| %s | %s | %s |%n".formatted(work, target, String.format(Locale.ROOT, format, figures));
    System.out.print(row);
    try {
      Files.writeString(TABLE, row, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
