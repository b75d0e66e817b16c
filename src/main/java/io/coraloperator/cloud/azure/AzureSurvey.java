package io.coraloperator.cloud.azure;

import com.azure.core.http.HttpClient;
import com.azure.resourcemanager.resources.fluent.models.SubscriptionInner;
import com.azure.resourcemanager.resources.models.SubscriptionState;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.azure.pool.AgentPoolSurvey;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.cloud.survey.FoundPool;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/**
 * The AKS clusters that the SDK's variables, or else az login, give access to. No metadata service
 * is asked.
 */
final class AzureSurvey implements Survey {
  private static final String YOU = "(your sign-in)";

  private record AksSurvey(AksCluster cluster) implements FoundCluster {
    @Override
    public List<FoundPool> pools() {
      return AgentPoolSurvey.of(cluster);
    }

    @Override
    public boolean keeps(ReleaseName release) {
      return release.name().startsWith("aks-managed-");
    }
  }

  private final Search search;
  private final AzureAccount clients;
  private final List<SubscriptionInner> subscriptions;
  private final AzureAccess access;

  AzureSurvey(Search search, HttpClient http, CloudTraffic traffic) {
    this.search = search;
    Optional<String> endpoint =
        search.endpoint().or(() -> Search.variable("AZURE_RESOURCE_MANAGER_ENDPOINT"));
    Optional<String> secret = Search.variable("AZURE_CLIENT_SECRET");
    SignIn signIn =
        secret.or(() -> Search.variable("AZURE_FEDERATED_TOKEN_FILE")).isPresent()
            ? new SignIn(
                YOU,
                new AzureAccess(null, null, null, endpoint.orElse(null), null, null),
                secret.orElse(null),
                http)
            : new SignIn(YOU, endpoint.orElse(SignIn.PUBLIC_CLOUD));
    clients = new AzureAccount(signIn, http, new Arm(signIn, traffic));
    subscriptions =
        clients.arm.call(
            "Microsoft.Resources/subscriptions/read",
            "/",
            clients.subscriptions.get().listAsync().collectList());
    if (subscriptions.isEmpty()) {
      throw new Problem(
          Reason.CLOUD_ACCESS_DENIED,
          "Your sign-in sees no Azure subscription. Get the Reader role on one, or set AZURE_TENANT_ID to another tenant.");
    }
    Optional<String> client =
        Search.variable("AZURE_CLIENT_ID").filter(_ -> search.credentials().isPresent());
    if (search.credentials().isPresent() && client.isEmpty()) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "An account with a client secret needs its application. Set AZURE_CLIENT_ID.");
    }
    access =
        new AzureAccess(
            StringUtils.defaultIfEmpty(signIn.tenantId, subscriptions.getFirst().tenantId()),
            client.orElse(null),
            search.credentials().orElse(null),
            endpoint.orElse(null),
            Search.variable("AZURE_AUTHORITY_HOST").orElse(null),
            null);
  }

  @Override
  public String accountName() {
    return "azure-" + StringUtils.left(access.tenantId(), 8).toLowerCase(Locale.ROOT);
  }

  @Override
  public Access access() {
    return new Access(null, access, null);
  }

  @Override
  public List<Area> areas() {
    Stream<String> ids =
        search.scopes().isEmpty()
            ? subscriptions.stream()
                .filter(
                    found ->
                        found.state() != SubscriptionState.DISABLED
                            && found.state() != SubscriptionState.DELETED)
                .map(SubscriptionInner::subscriptionId)
            : search.scopes().stream().map(this::subscriptionId);
    return ids.distinct()
        .sorted()
        .map(id -> new Area("subscription " + id, () -> clustersIn(id)))
        .toList();
  }

  @Override
  public FoundCluster open(ClusterId id, CoralAccount account, Redactor redactor) {
    return new AksSurvey(new AksCluster(clients, account.getSpec(), (ClusterId.Aks) id, redactor));
  }

  private String subscriptionId(String idOrName) {
    return subscriptions.stream()
        .filter(
            found -> Strings.CI.equalsAny(idOrName, found.subscriptionId(), found.displayName()))
        .map(SubscriptionInner::subscriptionId)
        .findFirst()
        .orElseThrow(
            () ->
                new Problem(
                    Reason.WRONG_ACCOUNT,
                    "Your sign-in sees no subscription %s. az account list shows those that it does."
                        .formatted(idOrName)));
  }

  private List<Listed> clustersIn(String subscription) {
    var listed =
        clients
            .containerService(subscription)
            .getManagedClusters()
            .listAsync()
            .collectList()
            // A subscription that has never had a cluster.
            .onErrorReturn(Arm.hasCode("MissingSubscriptionRegistration"), List.of());
    return clients
        .arm
        .call(
            "Microsoft.ContainerService/managedClusters/read",
            Scopes.ofSubscription(subscription),
            listed)
        .stream()
        .filter(
            cluster ->
                search.regions().isEmpty()
                    || search.regions().stream()
                        .anyMatch(
                            region -> region.replace(" ", "").equalsIgnoreCase(cluster.location())))
        .map(
            cluster ->
                new Listed(
                    ClusterId.parse(cluster.id()),
                    cluster.name(),
                    () -> Tags.anyCase(cluster.tags())))
        .toList();
  }
}
