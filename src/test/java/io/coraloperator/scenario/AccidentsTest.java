package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.services.iam.model.Role;

/**
 * Two tenants edit, rename and delete clusters, add-ons and pools in a seeded random order, while
 * statuses are lost, the operator is killed and calls fail. More seeds: -Dseeds=1,2,3.
 */
@SmallChart
class AccidentsTest extends SandboxTest {
  private static final int EVENTS = 30;

  private final List<KubeObject> deleted = new ArrayList<>();
  private Random random;
  private int names;

  static Stream<String> seeds() {
    return Stream.of(System.getProperty("seeds", "1").split(",", -1));
  }

  /** What a tenant can declare on its cluster, with one number that edits change. */
  private enum Part {
    DNS,
    CLASSES,
    POOL
  }

  private record Declared(KubeObject resource, int number) {}

  private final class Tenant {
    final String name;
    final Target target = leaseTarget();
    final AwsAccount aws = sandbox.aws().newAccount();
    final EksCluster eks = aws.addCluster("prod", target);
    final Map<Part, Declared> parts = new EnumMap<>(Part.class);
    final Object foreign;
    Declared cluster;

    Tenant(String name) {
      this.name = name;
      management().createNamespace(name);
      management().secret(name, "aws", aws.secretData());
      management().secret(name, "token", Map.of("token", sandbox.controlPlane().issueToken()));
      apply(
          "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: %1$s}, spec: {allowedNamespaces: [%1$s], allowedRoles: ['*'], aws: {credentialsSecretRef: {namespace: %1$s, name: aws}, endpoint: '%2$s'}}}"
              .formatted(name, sandbox.aws().endpoint()));
      String role = aws.addServiceRole("foreign", "ec2");
      eks.eks()
          .createNodegroup(
              r ->
                  r.clusterName("prod")
                      .nodegroupName("foreign")
                      .nodeRole(role)
                      .subnets("subnet-a")
                      .scalingConfig(s -> s.desiredSize(1).minSize(1).maxSize(1)));
      target.apply(
          "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: foreign}, value: 7}");
      foreign = inventory();
      declareCluster(newName(), 1);
      Stream.of(Part.values()).forEach(part -> declare(part, newName(), 1));
    }

    KubeObject manifest(String kind, String resource, String metadata, String spec) {
      return apply(
          "{apiVersion: coral-operator.io/v1alpha1, kind: %s, metadata: {name: %s, namespace: %s, %s}, spec: {%s}}"
              .formatted(kind, resource, name, metadata, spec));
    }

    String clusterSpec(EksCluster of, int number) {
      return "clusterResourceId: '%s', accountRef: {name: %s}, agent: %s"
          .formatted(
              of.arn(),
              name,
              agentSpec("token")
                  .replaceFirst("\\{", "{values: {clusterName: v%d}, ".formatted(number)));
    }

    void declareCluster(String resource, int number) {
      cluster =
          new Declared(manifest("CoralCluster", resource, "", clusterSpec(eks, number)), number);
    }

    void declare(Part part, String resource, int number) {
      String spec =
          switch (part) {
            case DNS ->
                "externalDns: {}, values: {edit: v%d}, chart: {repository: '%s'}"
                    .formatted(number, sandbox.registry().services().httpsUrl());
            case CLASSES -> "priorityClasses: {ours: {value: %d}}".formatted(number);
            case POOL ->
                "name: ours, size: %d, deletionPolicy: Delete, eks: {nodeRoleArn: '%s', subnets: [subnet-a]}"
                    .formatted(number, aws.iamArn("role/foreign"));
          };
      parts.put(
          part,
          new Declared(
              manifest(
                  part == Part.POOL ? "CoralNodePool" : "CoralAddon",
                  resource,
                  "",
                  "clusterRef: {name: %s}, %s".formatted(cluster.resource().name(), spec)),
              number));
    }

    List<KubeObject> resources() {
      return Stream.concat(Stream.of(cluster), parts.values().stream())
          .map(Declared::resource)
          .toList();
    }

    /** The names of all that the operator could have made, or taken away. */
    List<String> inventory() {
      return Stream.of(
              aws.iam().listRoles().roles().stream()
                  .map(Role::roleName)
                  .map(role -> "role " + role),
              eks
                  .eks()
                  .listPodIdentityAssociations(r -> r.clusterName("prod"))
                  .associations()
                  .stream()
                  .map(it -> "association " + it.serviceAccount()),
              eks.eks().listNodegroups(r -> r.clusterName("prod")).nodegroups().stream()
                  .map(pool -> "pool " + pool),
              target.kubectl("get", "priorityclasses,deployments", "-A", "-o", "name").lines(),
              target.helm("list", "-A", "-q").lines().map(release -> "release " + release))
          .flatMap(lines -> lines)
          .sorted()
          .toList();
    }

    void assertAsDeclared() {
      List<String> found = inventory();
      assertThat(helmValue("coral-agent", "default", "clusterName"))
          .isEqualTo("v" + cluster.number());

      assertThat(sandbox.controlPlane().isConnected(target.agentCredential().orElseThrow()))
          .isTrue();
      boolean dns = parts.containsKey(Part.DNS);
      assertThat(found).filteredOn(it -> it.startsWith("role ")).hasSize(dns ? 3 : 2);
      assertThat(found).filteredOn(it -> it.startsWith("association ")).hasSize(dns ? 2 : 1);
      for (Part part : Part.values()) {
        Optional<Integer> live =
            switch (part) {
              case DNS ->
                  Optional.of(found)
                      .filter(it -> it.contains("release external-dns"))
                      .map(
                          _ ->
                              Integer.valueOf(
                                  helmValue("external-dns", "kube-system", "edit").substring(1)));
              case CLASSES ->
                  target
                      .object("scheduling.k8s.io/v1", "PriorityClass", "", "ours")
                      .find()
                      .map(it -> it.path("value").asInt());
              case POOL ->
                  Optional.of(found)
                      .filter(it -> it.contains("pool ours"))
                      .map(
                          _ ->
                              eks.eks()
                                  .describeNodegroup(
                                      r -> r.clusterName("prod").nodegroupName("ours"))
                                  .nodegroup()
                                  .scalingConfig()
                                  .desiredSize());
            };
        assertThat(live)
            .as("%s of %s", part, name)
            .isEqualTo(Optional.ofNullable(parts.get(part)).map(Declared::number));
      }
    }

    String helmValue(String release, String in, String key) {
      return Json.parse(target.helm("get", "values", release, "-n", in, "-o", "json"))
          .path(key)
          .asText();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everySequenceEndsAsTheManifestsSay(long seed) {
    random = new Random(seed);
    var tenants = List.of(new Tenant(namespace + "-a"), new Tenant(namespace + "-b"));
    var mark = traffic.mark();
    try (var _ = new Weather(traffic, seed)) {
      for (int event = 0; event < EVENTS; event++) {
        int which = random.nextInt(2);
        happen(tenants.get(which), tenants.get(1 - which));
        if (random.nextInt(4) == 0) {
          tenants.get(which).resources().forEach(this::awaitReady);
        }
      }
      deleted.forEach(this::awaitGone);
      tenants.forEach(tenant -> tenant.resources().forEach(this::awaitReady));
    }
    tenants.forEach(Tenant::assertAsDeclared);

    tenants.forEach(tenant -> tenant.resources().forEach(KubeObject::delete));
    for (Tenant tenant : tenants) {
      tenant.resources().forEach(this::awaitGone);
      await("all that was made to go", () -> tenant.inventory().equals(tenant.foreign));
    }
    assertThat(writesSince(mark)).noneMatch(call -> call.subject().contains("foreign"));
  }

  private void happen(Tenant tenant, Tenant other) {
    Part part = Part.values()[random.nextInt(Part.values().length)];
    Declared declared = tenant.parts.get(part);
    Declared cluster = tenant.cluster;
    int number = 1 + random.nextInt(5);
    int event = random.nextInt(12);
    System.out.printf("%s: event %d on %s, with %d%n", tenant.name, event, part, number);
    switch (event) {
      case 0 -> tenant.declareCluster(cluster.resource().name(), number);
      case 1, 2 ->
          tenant.declare(part, declared == null ? newName() : declared.resource().name(), number);
      case 3 -> {
        tenant.declareCluster(newName(), cluster.number());
        new EnumMap<>(tenant.parts)
            .forEach((each, it) -> tenant.declare(each, it.resource().name(), it.number()));
        prune(cluster);
      }
      case 4, 5 -> {
        tenant.declare(part, newName(), number);
        Optional.ofNullable(declared).ifPresent(this::prune);
      }
      case 6 -> Optional.ofNullable(tenant.parts.remove(part)).ifPresent(this::prune);
      case 7, 8 ->
          tenant
              .resources()
              .get(random.nextInt(tenant.resources().size()))
              .editStatus("status: null");
      case 9 -> tenant.resources().forEach(it -> it.editStatus("status: null"));
      case 10 -> operator().restart();
      default ->
          tenant.manifest(
              "CoralCluster",
              "intruder",
              "finalizers: [coral-operator.io/connection]",
              tenant.clusterSpec(other.eks, number));
    }
  }

  private void prune(Declared gone) {
    gone.resource().deleteUnconfirmed();
    deleted.add(gone.resource());
  }

  private String newName() {
    return "name-" + ++names;
  }
}
