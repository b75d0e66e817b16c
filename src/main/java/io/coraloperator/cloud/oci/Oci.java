package io.coraloperator.cloud.oci;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.OciAccess;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.oci.autoscaler.OkeAutoscalerAccess;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Egress;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The way into OCI. It names no class of the SDK, so none is loaded until an account needs it.
 * Coral removes no nodes on OKE, so its agent has no identity here.
 */
@Singleton
public final class Oci implements Cloud {
  private final Egress egress;
  private final CloudTraffic traffic;
  private final Cache<Key, OciAccount> accounts =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofHours(2))
          .<Key, OciAccount>evictionListener((_, account, _) -> requireNonNull(account).close())
          .build();

  private record Key(String account, @Nullable String endpoint, @Nullable ApiKey apiKey) {}

  public Oci(Egress egress, CloudTraffic traffic) {
    this.egress = egress;
    this.traffic = traffic;
  }

  @Override
  public String service() {
    return "OKE";
  }

  @Override
  public CloudSection section() {
    return CloudSection.OCI;
  }

  @Override
  public CloudCluster open(
      CoralAccount account, ClusterId cluster, ClusterStatus last, RunContext context) {
    var id = (ClusterId.Oke) cluster;
    String name = account.getMetadata().getName();
    OciAccess access = account.getSpec().oci();
    if (access == null) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has no spec.oci, so it cannot reach OKE. Add it, or name another account in spec.accountRef."
              .formatted(name));
    }
    return new OkeCluster(
        clients(name, access, context),
        account.getSpec(),
        id,
        last.compartmentId(),
        context.redactor());
  }

  /** Asks IAM in the region of one of the account's clusters, or else in that of its login. */
  @Override
  public SignInRecord verify(
      CoralAccount account, Optional<ClusterId> cluster, RunContext context) {
    return clients(
            account.getMetadata().getName(), requireNonNull(account.getSpec().oci()), context)
        .verify(cluster.map(ClusterId.Oke.class::cast));
  }

  @Override
  public Survey survey(Search search) {
    return OciSurvey.of(search, egress, traffic);
  }

  @Override
  public Optional<ServiceAccess> serviceAccess(InstalledService service) {
    return Optional.ofNullable(service.context.spec().clusterAutoscaler())
        .map(spec -> new OkeAutoscalerAccess(service, spec));
  }

  private OciAccount clients(String name, OciAccess access, RunContext context) {
    SecretRef ref = access.credentialsSecretRef();
    ApiKey apiKey =
        ref == null
            ? null
            : ApiKey.from(
                context.secret(ref.namespace(), ref.name()), access.profile(), context.redactor());
    return accounts.get(
        new Key(name, access.endpoint(), apiKey),
        _ -> new OciAccount(name, access.endpoint(), apiKey, egress, traffic));
  }
}
