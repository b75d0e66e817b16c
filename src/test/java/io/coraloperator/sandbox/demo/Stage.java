package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.oci.OkeCluster;
import io.coraloperator.sandbox.oci.Tenancy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A running sandbox that has all that samples/ takes for granted: the cloud accounts, clusters and
 * Secrets that it names. Copies of the samples differ only in their endpoints and repositories.
 */
public final class Stage {
  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .enable(
              YAMLGenerator.Feature.ALWAYS_QUOTE_NUMBERS_AS_STRINGS,
              YAMLGenerator.Feature.MINIMIZE_QUOTES)
          .build();

  private final Sandbox sandbox;
  private final Map<String, JsonNode> accounts = new HashMap<>();
  private final Map<String, AwsAccount> awsAccounts = new HashMap<>();
  private final Map<String, Tenant> tenants = new HashMap<>();
  private final Map<String, Tenancy> tenancies = new HashMap<>();
  private final List<EksCluster> eksClusters = new ArrayList<>();
  private final Map<AksCluster, Tenant> aksClusters = new HashMap<>();
  private final List<OkeCluster> okeClusters = new ArrayList<>();
  private final Map<String, Target> targets = new TreeMap<>();
  private final Set<JsonNode> providedAddons = new HashSet<>();

  public Stage(Sandbox sandbox) throws IOException {
    this(sandbox, yamlFilesIn(sandbox.project().samples()));
  }

  /** With these files in place of the samples. */
  public Stage(Sandbox sandbox, List<Path> files) throws IOException {
    this.sandbox = sandbox;
    System.out.println(
        "Starting etcd, the clusters, the simulated clouds, and the operator with the RBAC of its chart");
    add(files);
    sandbox.operator().start();
  }

  static List<Path> yamlFilesIn(Path folder) throws IOException {
    try (var files = Files.list(folder)) {
      return files.filter(file -> file.toString().matches(".*[.]ya?ml")).sorted().toList();
    }
  }

  /** Simulates what these files name, and writes their copies. */
  void add(List<Path> files) throws IOException {
    var documents = new LinkedHashMap<Path, List<JsonNode>>();
    for (var file : files) {
      documents.put(file.getFileName(), KubeObject.documents(Files.readString(file)));
    }
    provide(documents.values().stream().flatMap(List::stream).toList());
    for (var file : documents.entrySet()) {
      sandbox.workspace().write("samples/" + file.getKey(), pointed(file.getValue()));
    }
  }

  /** Makes the accounts, clusters and Secrets that these resources name, unless it has already. */
  public void provide(List<JsonNode> documents) {
    var clusters =
        ofKind(documents, "CoralCluster").stream()
            .filter(cluster -> !targets.containsKey(name(cluster)))
            .toList();
    sandbox.targets().warmUp(clusters.size());
    sandbox.management();
    ofKind(documents, "CoralAccount").forEach(this::pointAccount);
    clusters.forEach(this::simulateCluster);
    var addons = ofKind(documents, "CoralAddon").stream().filter(providedAddons::add).toList();
    awsAccounts.values().forEach(account -> AddonProps.provide(addons, account));
    tenants.values().forEach(tenant -> AddonProps.provide(addons, tenant));
  }

  /** The documents as YAML, with the sandbox's endpoints and repositories. */
  public String pointed(List<JsonNode> documents) throws IOException {
    var text = new StringBuilder();
    for (var original : documents) {
      JsonNode document = original.deepCopy();
      switch (document.path("kind").asText()) {
        case "CoralAccount" -> pointAccount(document);
        case "CoralAddon" -> AddonProps.pointAtStandIn(document, sandbox);
        default -> {
          if (document.at("/spec/agent") instanceof ObjectNode agent) {
            agent
                .put("controlPlaneUrl", sandbox.controlPlane().url())
                .withObjectProperty("chart")
                .put("repository", sandbox.registry().shared().ociUrl());
          }
        }
      }
      text.append(YAML.writeValueAsString(document));
    }
    return text.toString();
  }

  /** The folder of the copies. */
  public Path manifests() {
    return sandbox.workspace().path("samples");
  }

  /** By the name of their CoralCluster. */
  public Map<String, Target> targets() {
    return targets;
  }

  public List<EksCluster> eksClusters() {
    return eksClusters;
  }

  public Map<AksCluster, Tenant> aksClusters() {
    return aksClusters;
  }

  public List<OkeCluster> okeClusters() {
    return okeClusters;
  }

  public Collection<Tenancy> tenancies() {
    return tenancies.values();
  }

  private static List<JsonNode> ofKind(List<JsonNode> documents, String kind) {
    return documents.stream()
        .filter(document -> document.path("kind").asText().equals(kind))
        .toList();
  }

  private void pointAccount(JsonNode account) {
    String name = name(account);
    // The sandbox's operator has no identity of its own.
    Stream.of("aws", "azure", "oci")
        .filter(account.path("spec")::has)
        .forEach(
            cloud ->
                account
                    .withObject("/spec/" + cloud)
                    .putIfAbsent(
                        "credentialsSecretRef",
                        Json.object()
                            .put("namespace", Management.OPERATOR_NAMESPACE)
                            .put("name", name + "-" + cloud)));
    if (account.at("/spec/aws") instanceof ObjectNode aws) {
      aws.put("endpoint", sandbox.aws().endpoint().toString());
    }
    if (account.at("/spec/azure") instanceof ObjectNode azure) {
      var tenant =
          tenants.computeIfAbsent(
              name,
              _ ->
                  sandbox
                      .azure()
                      .newTenant(
                          azure.path("tenantId").asText(UUID.randomUUID().toString()),
                          azure.path("clientId").asText(UUID.randomUUID().toString())));
      azure.setAll(tenant.accountSpec());
      storeCredentials(azure, Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    }
    if (account.at("/spec/oci") instanceof ObjectNode oci) {
      var tenancy = tenancies.computeIfAbsent(name, _ -> sandbox.oci().newTenancy());
      tenancy.addTagNamespace("oke", "cluster_autoscaler");
      oci.put("endpoint", sandbox.oci().endpoint().toString());
      storeCredentials(oci, tenancy.secretData());
    }
    accounts.put(name, account);
  }

  private void simulateCluster(JsonNode cluster) {
    var spec = cluster.path("spec");
    requireAccount(cluster);
    var target = sandbox.targets().lease();
    targets.put(name(cluster), target);
    var namespace = cluster.at("/metadata/namespace").asText("default");
    if (spec.has("clusterResourceId")) {
      host(spec, target);
    }
    store(namespace, spec.path("kubeconfigSecretRef"), "value", target.adminKubeconfig());
    if (spec.path("agent") instanceof ObjectNode agent) {
      var token = sandbox.controlPlane().issueToken();
      store(namespace, agent.path("connectTokenSecretRef"), "token", token);
    }
    System.out.println("  " + spec.path("clusterResourceId").asText(name(cluster)));
  }

  private void requireAccount(JsonNode cluster) {
    if (cluster.path("spec").has("clusterResourceId")) {
      var account = cluster.at("/spec/accountRef/name").asText("default");
      var section =
          switch (ClusterId.parse(cluster.at("/spec/clusterResourceId").asText())) {
            case ClusterId.Eks _ -> "aws";
            case ClusterId.Aks _ -> "azure";
            case ClusterId.Oke _ -> "oci";
          };
      if (!accounts.containsKey(account) || !accounts.get(account).path("spec").has(section)) {
        throw new IllegalArgumentException(
            "CoralCluster %s needs a CoralAccount %s with spec.%s. Put one in the same file."
                .formatted(name(cluster), account, section));
      }
    }
  }

  private void host(JsonNode spec, Target target) {
    var account = spec.at("/accountRef/name").asText("default");
    switch (ClusterId.parse(spec.path("clusterResourceId").asText())) {
      case ClusterId.Eks id -> {
        var cluster =
            awsAccounts
                .computeIfAbsent(account, _ -> awsAccount(account, id))
                .addCluster(id.region(), id.name(), target);
        cluster.addOidcProvider();
        eksClusters.add(cluster);
      }
      case ClusterId.Oke id ->
          okeClusters.add(tenancies.get(account).addCluster(id.ocid(), target));
      case ClusterId.Aks id -> {
        var tenant = tenants.get(account);
        var subscription = tenant.addSubscription(id.subscription());
        aksClusters.put(
            tenant.addCluster(subscription, id.resourceGroup(), id.name(), target), tenant);
      }
    }
  }

  /** A CoralAccount does not say which AWS account it is, so its first cluster decides. */
  private AwsAccount awsAccount(String name, ClusterId.Eks cluster) {
    var simulated = sandbox.aws().newAccount(cluster.account(), cluster.region());
    storeCredentials(accounts.get(name).at("/spec/aws"), simulated.secretData());
    return simulated;
  }

  private void storeCredentials(JsonNode cloud, Map<String, String> data) {
    var reference = cloud.path("credentialsSecretRef");
    store(reference.path("namespace").asText(), reference, data);
  }

  private void store(String namespace, JsonNode reference, String defaultKey, String value) {
    store(namespace, reference, Map.of(reference.path("key").asText(defaultKey), value));
  }

  private void store(String namespace, JsonNode reference, Map<String, String> data) {
    if (reference.has("name")) {
      sandbox.management().createNamespace(namespace);
      sandbox.management().secret(namespace, reference.path("name").asText(), data);
    }
  }

  private static String name(JsonNode document) {
    return document.at("/metadata/name").asText();
  }
}
