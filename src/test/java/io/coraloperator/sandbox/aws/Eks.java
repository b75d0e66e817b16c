package io.coraloperator.sandbox.aws;

import com.fasterxml.jackson.databind.node.TextNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.stream.Stream;

/** The EKS API: finds the operation that a request asks for, and the cluster that it is about. */
final class Eks {
  private static final List<EksRoute> ROUTES =
      Stream.of(
              EksCluster.ROUTES,
              Associations.ROUTES,
              Addons.ROUTES,
              FargateProfiles.ROUTES,
              NodeGroups.ROUTES,
              Updates.ROUTES,
              EksTags.ROUTES)
          .flatMap(List::stream)
          .toList();

  private Eks() {}

  static Operation operation(AwsAccount account, String region, Request request) {
    if (request.method().equals("GET") && request.path().equals("/clusters")) {
      var list =
          new EksRequest(List.of(), AwsCloud.query(request.uri().getRawQuery()), Json.object());
      return new Operation(
          "ListClusters",
          region,
          () ->
              Response.json(
                  200,
                  list.page(
                      "clusters",
                      account.clusterNames(region).stream().map(TextNode::new).toList())));
    }
    for (EksRoute route : ROUTES) {
      var names = route.match(request.method(), request.path());
      if (names.isPresent()) {
        return new Operation(
            route.operation(),
            String.join("/", names.get()),
            () -> answer(route, names.get(), account, region, request));
      }
    }
    return AddonCatalog.operation(request)
        .orElseThrow(
            () ->
                new AwsError(
                    404, "UnknownOperationException", request.method() + " " + request.path()));
  }

  private static Response answer(
      EksRoute route, List<String> names, AwsAccount account, String region, Request request) {
    EksCluster cluster =
        account
            .cluster(region, names.getFirst())
            .orElseThrow(() -> AwsError.notFound("No cluster found for name: " + names.getFirst()));
    var call =
        new EksRequest(
            names.subList(1, names.size()),
            AwsCloud.query(request.uri().getRawQuery()),
            request.body().length == 0 ? Json.object() : request.json());
    return cluster.now(() -> Response.json(200, route.handler().apply(cluster, call)));
  }
}
