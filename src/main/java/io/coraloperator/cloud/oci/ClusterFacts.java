package io.coraloperator.cloud.oci;

import com.oracle.bmc.containerengine.model.Cluster;
import com.oracle.bmc.containerengine.model.ClusterEndpoints;
import com.oracle.bmc.containerengine.model.ClusterType;
import com.oracle.bmc.containerengine.model.CreateClusterKubeconfigContentDetails.Endpoint;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * What OCI says of a cluster.
 *
 * @param version as OKE spells it: v1.34.1
 * @param hosts the API server's addresses, as host and port, the preferred one first
 */
record ClusterFacts(
    String compartment,
    String version,
    boolean enhanced,
    Map<Endpoint, String> hosts,
    String revision) {
  static ClusterFacts of(Cluster cluster, String etag) {
    var hosts = new LinkedHashMap<Endpoint, String>();
    ClusterEndpoints endpoints = cluster.getEndpoints();
    if (endpoints != null) {
      hosts.put(Endpoint.PublicEndpoint, endpoints.getPublicEndpoint());
      hosts.put(Endpoint.PrivateEndpoint, endpoints.getPrivateEndpoint());
      hosts.put(Endpoint.VcnHostname, endpoints.getVcnHostnameEndpoint());
      hosts.put(Endpoint.LegacyKubernetes, endpoints.getKubernetes());
      hosts.values().removeIf(StringUtils::isBlank);
    }
    return new ClusterFacts(
        cluster.getCompartmentId(),
        cluster.getKubernetesVersion(),
        cluster.getType() == ClusterType.EnhancedCluster,
        hosts,
        etag);
  }
}
