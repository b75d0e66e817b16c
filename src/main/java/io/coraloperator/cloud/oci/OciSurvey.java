package io.coraloperator.cloud.oci;

import com.oracle.bmc.containerengine.model.ClusterLifecycleState;
import com.oracle.bmc.containerengine.requests.ListClustersRequest;
import com.oracle.bmc.identity.model.Compartment;
import com.oracle.bmc.identity.requests.ListCompartmentsRequest;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.OciAccess;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.oci.pool.NodePoolSurvey;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.cloud.survey.FoundPool;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.support.Egress;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The OKE clusters of a tenancy. */
record OciSurvey(Search search, OciAccount clients, Optional<String> endpoint) implements Survey {
  private static final Set<ClusterLifecycleState> GOING =
      EnumSet.of(ClusterLifecycleState.Deleting, ClusterLifecycleState.Deleted);

  private record OkeSurvey(OkeCluster cluster) implements FoundCluster {
    @Override
    public List<FoundPool> pools() {
      return NodePoolSurvey.of(cluster);
    }
  }

  static Survey of(Search search, Egress egress, CloudTraffic traffic) {
    Optional<String> endpoint = search.endpoint().or(() -> Search.variable("OCI_CLI_ENDPOINT"));
    return new OciSurvey(
        search,
        new OciAccount(
            "(your sign-in)",
            endpoint.orElse(null),
            egress,
            traffic,
            _ -> new CliConfig(search.profile()).login()),
        endpoint);
  }

  @Override
  public String accountName() {
    return "oci-" + StringUtils.right(tenancy(), 8);
  }

  @Override
  public Access access() {
    return new Access(
        null,
        null,
        new OciAccess(search.credentials().orElse(null), null, List.of(), endpoint.orElse(null)));
  }

  @Override
  public List<Area> areas() {
    List<Region> named =
        search.regions().stream()
            .map(
                name ->
                    Region.named(name, tenancy())
                        .orElseThrow(
                            () ->
                                new Problem(
                                    Reason.INVALID_ACCOUNT,
                                    "%s is not the name of an OCI region, such as eu-frankfurt-1."
                                        .formatted(name))))
            .toList();
    Region first =
        named.stream()
            .findFirst()
            .or(clients.login::region)
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_ACCOUNT,
                        "No OCI region is set. Give --region, or add one to the profile."));
    List<Region> regions =
        search.allRegions()
            ? clients.subscriptions(first).stream()
                .map(found -> new Region(found.getRegionName(), first.realm()))
                .toList()
            : named.isEmpty() ? List.of(first) : named;
    List<String> compartments = search.scopes().isEmpty() ? compartments(first) : search.scopes();
    return regions.stream()
        .distinct()
        .flatMap(
            region ->
                compartments.stream()
                    .map(
                        compartment ->
                            new Area(
                                compartment + " in " + region.name(),
                                () -> clustersIn(region, compartment))))
        .toList();
  }

  @Override
  public FoundCluster open(ClusterId id, CoralAccount account, Redactor redactor) {
    return new OkeSurvey(
        new OkeCluster(clients, account.getSpec(), (ClusterId.Oke) id, null, redactor));
  }

  private String tenancy() {
    return clients.login.tenancy();
  }

  /** The list leaves out the root. */
  private List<String> compartments(Region region) {
    var request =
        ListCompartmentsRequest.builder()
            .compartmentId(tenancy())
            .compartmentIdInSubtree(true)
            .accessLevel(ListCompartmentsRequest.AccessLevel.Accessible)
            .lifecycleState(Compartment.LifecycleState.Active)
            .build();
    return Stream.concat(
            Stream.of(tenancy()),
            clients
                .identityIn(region)
                .list(
                    new Operation("ListCompartments", "the tenancy", "inspect compartments"),
                    iam -> iam.getPaginators().listCompartmentsRecordIterator(request))
                .stream()
                .map(Compartment::getId))
        .toList();
  }

  private List<Listed> clustersIn(Region region, String compartment) {
    var request = ListClustersRequest.builder().compartmentId(compartment).build();
    return clients
        .containerEngine(region)
        .list(
            new Operation("ListClusters", "compartment " + compartment, "use clusters"),
            oke -> oke.getPaginators().listClustersRecordIterator(request))
        .stream()
        .filter(cluster -> !GOING.contains(cluster.getLifecycleState()))
        .map(
            cluster ->
                new Listed(
                    ClusterId.parse(cluster.getId()),
                    cluster.getName(),
                    () -> Tags.anyCase(cluster.getFreeformTags())))
        .toList();
  }
}
