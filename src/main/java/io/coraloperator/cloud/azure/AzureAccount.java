package io.coraloperator.cloud.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.UserAgentPolicy;
import com.azure.resourcemanager.authorization.implementation.AuthorizationManagementClientBuilder;
import com.azure.resourcemanager.containerservice.fluent.ContainerServiceManagementClient;
import com.azure.resourcemanager.containerservice.implementation.ContainerServiceManagementClientBuilder;
import com.azure.resourcemanager.msi.fluent.ManagedServiceIdentityClient;
import com.azure.resourcemanager.msi.implementation.ManagedServiceIdentityClientBuilder;
import com.azure.resourcemanager.resources.fluent.SubscriptionsClient;
import com.azure.resourcemanager.resources.implementation.SubscriptionClientBuilder;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.azure.identity.ManagedIdentities;
import io.coraloperator.cloud.azure.identity.RoleAssignments;
import io.coraloperator.cloud.azure.identity.RoleDefinitions;
import io.coraloperator.kube.ClusterAccess;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The clients of one CoralAccount. They share one pipeline, which neither retries nor polls. */
final class AzureAccount {
  final SignIn signIn;
  final RoleDefinitions roles;
  final RoleAssignments assignments;

  /** How to reach each cluster's API server, by the cluster's id and revision. */
  final Cache<String, ClusterAccess> endpoints;

  final Supplier<SubscriptionsClient> subscriptions;
  final Arm arm;
  private final HttpPipeline pipeline;
  private final Map<String, ContainerServiceManagementClient> aks = new ConcurrentHashMap<>();
  private final Map<String, ManagedServiceIdentityClient> msi = new ConcurrentHashMap<>();

  AzureAccount(SignIn signIn, HttpClient http, Arm arm) {
    this.signIn = signIn;
    this.arm = arm;
    // AKS may report no etag, and rotated certificates then show in nothing else.
    endpoints =
        Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(30))
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(arm.clock().millis()))
            .build();
    HttpPipelinePolicy bearer =
        (call, next) ->
            signIn
                .token(signIn.resourceManager)
                .flatMap(
                    token -> {
                      call.getHttpRequest()
                          .setHeader(HttpHeaderName.AUTHORIZATION, "Bearer " + token);
                      return next.process();
                    });
    pipeline =
        new HttpPipelineBuilder()
            .httpClient(http)
            .policies(new UserAgentPolicy("coral-operator"), bearer)
            .build();
    var authorization =
        new AuthorizationManagementClientBuilder()
            .endpoint(signIn.resourceManager)
            .pipeline(pipeline)
            .buildClient();
    var subscriptionClient =
        new SubscriptionClientBuilder().endpoint(signIn.resourceManager).pipeline(pipeline);
    subscriptions = () -> subscriptionClient.buildClient().getSubscriptions();
    roles = new RoleDefinitions(arm, authorization.getRoleDefinitions(), subscriptions);
    assignments = new RoleAssignments(arm, authorization.getRoleAssignments());
  }

  AksApi aks(ClusterId.Aks id) {
    return new AksApi(arm, containerService(id.subscription()), id);
  }

  ContainerServiceManagementClient containerService(String subscription) {
    return aks.computeIfAbsent(
        subscription,
        _ ->
            new ContainerServiceManagementClientBuilder()
                .endpoint(signIn.resourceManager)
                .pipeline(pipeline)
                .subscriptionId(subscription)
                .buildClient());
  }

  ManagedIdentities identities(String subscription, String group) {
    var client =
        msi.computeIfAbsent(
            subscription,
            _ ->
                new ManagedServiceIdentityClientBuilder()
                    .endpoint(signIn.resourceManager)
                    .pipeline(pipeline)
                    .subscriptionId(subscription)
                    .buildClient());
    return new ManagedIdentities(arm, client, group);
  }
}
