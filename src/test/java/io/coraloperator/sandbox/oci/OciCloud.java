package io.coraloperator.sandbox.oci;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.regex.Matcher;

/** OCI's Kubernetes Engine and IAM, over https at one loopback address. */
public final class OciCloud implements AutoCloseable {
  private static final String ENGINE = "/20180222/";
  private static final String COMPUTE = "/20160918/";
  private static final String IAM = "/20160918/";

  private record Route(
      String method,
      String path,
      String operation,
      BiFunction<Tenancy, OciRequest, Response> handler) {
    Matcher match(Request request) {
      return java.util.regex.Pattern.compile(method + " " + path.replace("*", "([^/]+)"))
          .matcher(request.method() + " " + request.path());
    }
  }

  private static final List<Route> ROUTES =
      List.of(
          new Route("GET", ENGINE + "clusters", "ListClusters", Tenancy::listClusters),
          new Route(
              "GET", ENGINE + "clusters/*", "GetCluster", (t, r) -> t.cluster(r.id()).describe()),
          new Route(
              "POST",
              ENGINE + "clusters/*/kubeconfig/content",
              "CreateKubeconfig",
              (t, r) -> t.cluster(r.id()).kubeconfig(r)),
          new Route("GET", ENGINE + "nodePools", "ListNodePools", (t, r) -> t.pools.list(r)),
          new Route("POST", ENGINE + "nodePools", "CreateNodePool", (t, r) -> t.pools.create(r)),
          new Route("GET", ENGINE + "nodePools/*", "GetNodePool", (t, r) -> t.pools.get(r)),
          new Route("PUT", ENGINE + "nodePools/*", "UpdateNodePool", (t, r) -> t.pools.update(r)),
          new Route(
              "DELETE", ENGINE + "nodePools/*", "DeleteNodePool", (t, r) -> t.pools.delete(r)),
          new Route(
              "GET",
              COMPUTE + "instancePools",
              "ListInstancePools",
              (t, r) -> t.instancePools.list(r)),
          new Route(
              "GET",
              COMPUTE + "instancePools/*",
              "GetInstancePool",
              (t, r) -> t.instancePools.get(r)),
          new Route(
              "PUT",
              COMPUTE + "instancePools/*",
              "UpdateInstancePool",
              (t, r) -> t.instancePools.update(r)),
          new Route(
              "DELETE",
              COMPUTE + "instancePools/*",
              "TerminateInstancePool",
              (t, r) -> t.instancePools.terminate(r)),
          new Route("GET", ENGINE + "workRequests/*", "GetWorkRequest", (t, r) -> t.work.get(r)),
          new Route(
              "GET",
              ENGINE + "workRequests/*/errors",
              "ListWorkRequestErrors",
              (t, r) -> t.work.errors(r)),
          new Route(
              "GET",
              IAM + "tenancies/*/regionSubscriptions",
              "ListRegionSubscriptions",
              (t, r) -> t.iam.regions(r)),
          new Route("GET", IAM + "compartments", "ListCompartments", Tenancy::listCompartments),
          new Route(
              "GET", IAM + "tagNamespaces", "ListTagNamespaces", (t, r) -> t.tags.namespaces(r)),
          new Route("GET", IAM + "tagNamespaces/*/tags", "ListTags", (t, r) -> t.tags.keys(r)),
          new Route(
              "GET", IAM + "dynamicGroups", "ListDynamicGroups", (t, r) -> t.iam.groups.list(r)),
          new Route(
              "POST",
              IAM + "dynamicGroups",
              "CreateDynamicGroup",
              (t, r) -> t.iam.groups.create(r)),
          new Route(
              "GET", IAM + "dynamicGroups/*", "GetDynamicGroup", (t, r) -> t.iam.groups.get(r)),
          new Route(
              "PUT",
              IAM + "dynamicGroups/*",
              "UpdateDynamicGroup",
              (t, r) -> t.iam.groups.update(r)),
          new Route(
              "DELETE",
              IAM + "dynamicGroups/*",
              "DeleteDynamicGroup",
              (t, r) -> t.iam.groups.delete(r)),
          new Route("GET", IAM + "policies", "ListPolicies", (t, r) -> t.iam.policies.list(r)),
          new Route("POST", IAM + "policies", "CreatePolicy", (t, r) -> t.iam.policies.create(r)),
          new Route("GET", IAM + "policies/*", "GetPolicy", (t, r) -> t.iam.policies.get(r)),
          new Route("PUT", IAM + "policies/*", "UpdatePolicy", (t, r) -> t.iam.policies.update(r)),
          new Route(
              "DELETE", IAM + "policies/*", "DeletePolicy", (t, r) -> t.iam.policies.delete(r)));

  private final List<Tenancy> tenancies = new CopyOnWriteArrayList<>();
  private final Traffic traffic;
  private final Server server;

  public OciCloud(Traffic traffic, Pki pki) {
    this.traffic = traffic;
    server = Server.https(pki, this::handle);
  }

  public URI endpoint() {
    return server.uri();
  }

  /** A tenancy with one compartment, and one user who may do anything in it. */
  public Tenancy newTenancy() {
    var tenancy = new Tenancy();
    tenancies.add(tenancy);
    return tenancy;
  }

  static String ocid(String type, String region) {
    return "ocid1.%s.oc1.%s.aaaaaaaa%s"
        .formatted(type, region, UUID.randomUUID().toString().replace("-", ""));
  }

  private Response handle(Request request) {
    if (request.path().equals(Instance.FEDERATION)) {
      return tenancies.stream()
          .flatMap(tenancy -> tenancy.instances.stream())
          .flatMap(instance -> instance.federate(request).stream())
          .findFirst()
          .orElseGet(
              () ->
                  new OciError(401, "NotAuthenticated", "The certificate is not known.")
                      .response());
    }
    for (var route : ROUTES) {
      var match = route.match(request);
      if (match.matches()) {
        return handle(route, new OciRequest(request, match.groupCount() > 0 ? match.group(1) : ""));
      }
    }
    return OciError.notAuthorizedOrNotFound().response();
  }

  private Response handle(Route route, OciRequest request) {
    var caller = tenancies.stream().filter(tenancy -> tenancy.signed(request.http())).findFirst();
    var call =
        new Call(
            "oci",
            route.operation(),
            caller.map(Tenancy::id).orElse(""),
            caller.map(tenancy -> tenancy.subject(request)).orElse(""),
            !route.method().equals("GET") && !route.operation().equals("CreateKubeconfig"));
    return traffic.handle(
        call,
        request.http(),
        () -> {
          try {
            var tenancy =
                caller.orElseThrow(
                    () ->
                        new OciError(
                            401,
                            "NotAuthenticated",
                            "The required information to complete authentication was not provided or was incorrect."));
            return tenancy.serve(route.operation(), () -> route.handler().apply(tenancy, request));
          } catch (OciError refusal) {
            return refusal.response();
          }
        });
  }

  @Override
  public void close() {
    server.close();
  }
}
