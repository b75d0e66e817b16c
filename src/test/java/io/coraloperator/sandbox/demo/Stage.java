package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.azure.Tenant;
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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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
  private final Map<Path, List<JsonNode>> samples = new TreeMap<>();
  private final Map<String, AwsAccount> awsAccounts = new HashMap<>();
  private final Map<String, Tenant> tenants = new HashMap<>();
  private final Map<String, Tenancy> tenancies = new HashMap<>();
  private final List<EksCluster> eksClusters = new ArrayList<>();
  private final Map<AksCluster, Tenant> aksClusters = new HashMap<>();
  private final List<OkeCluster> okeClusters = new ArrayList<>();
  private final Map<String, Target> targets = new TreeMap<>();

  public Stage(Sandbox sandbox) throws IOException {
    this.sandbox = sandbox;
    try (var files = Files.newDirectoryStream(sandbox.project().samples(), "*.yaml")) {
      for (var file : files) {
        samples.put(file.getFileName(), KubeObject.documents(Files.readString(file)));
      }
    }
    var clusters = ofKind("CoralCluster");
    System.out.printf(
        "Starting etcd, a management cluster and %d target clusters%n", clusters.size());
    sandbox.targets().warmUp(clusters.size());
    sandbox.management();
    System.out.println("Starting the operator, with the RBAC of its chart");
    sandbox.operator().start();
    System.out.println("Simulating the clouds, the chart registry and Coral's control plane");
    ofKind("CoralAccount").forEach(this::pointAccount);
    clusters.forEach(this::simulateCluster);
    ofKind("CoralAddon").forEach(addon -> AddonProps.pointAtStandIn(addon, sandbox));
    awsAccounts.values().forEach(account -> AddonProps.provide(ofKind("CoralAddon"), account));
    tenants.values().forEach(tenant -> AddonProps.provide(ofKind("CoralAddon"), tenant));
    for (var sample : samples.entrySet()) {
      var text = new StringBuilder();
      for (var document : sample.getValue()) {
        text.append(YAML.writeValueAsString(document));
      }
      sandbox.workspace().write("samples/" + sample.getKey(), text.toString());
    }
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

  private List<JsonNode> ofKind(String kind) {
    return samples.values().stream()
        .flatMap(List::stream)
        .filter(document -> document.path("kind").asText().equals(kind))
        .toList();
  }

  private void pointAccount(JsonNode account) {
    if (account.at("/spec/aws") instanceof ObjectNode aws) {
      aws.put("endpoint", sandbox.aws().endpoint().toString());
    }
    if (account.at("/spec/azure") instanceof ObjectNode azure) {
      var tenant =
          sandbox
              .azure()
              .newTenant(azure.path("tenantId").asText(), azure.path("clientId").asText());
      azure.setAll(tenant.accountSpec());
      storeCredentials(azure, Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
      tenants.put(name(account), tenant);
    }
    if (account.at("/spec/oci") instanceof ObjectNode oci) {
      var tenancy = sandbox.oci().newTenancy();
      tenancy.addTagNamespace("oke", "cluster_autoscaler");
      oci.put("endpoint", sandbox.oci().endpoint().toString());
      storeCredentials(oci, tenancy.secretData());
      tenancies.put(name(account), tenancy);
    }
  }

  private void simulateCluster(JsonNode cluster) {
    var target = sandbox.targets().lease();
    targets.put(name(cluster), target);
    var spec = cluster.path("spec");
    var namespace = cluster.at("/metadata/namespace").asText("default");
    if (spec.has("clusterResourceId")) {
      host(spec, target);
    }
    store(namespace, spec.path("kubeconfigSecretRef"), "value", target.adminKubeconfig());
    if (spec.path("agent") instanceof ObjectNode agent) {
      agent.put("controlPlaneUrl", sandbox.controlPlane().url());
      agent.withObjectProperty("chart").put("repository", sandbox.registry().shared().ociUrl());
      var token = sandbox.controlPlane().issueToken();
      store(namespace, agent.path("connectTokenSecretRef"), "token", token);
    }
    System.out.println("  " + spec.path("clusterResourceId").asText(name(cluster)));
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
    ofKind("CoralAccount").stream()
        .filter(account -> name(account).equals(name))
        .forEach(account -> storeCredentials(account.at("/spec/aws"), simulated.secretData()));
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
