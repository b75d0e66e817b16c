package io.coraloperator.cloud.oci;

import com.oracle.bmc.Realm;
import com.oracle.bmc.Service;
import com.oracle.bmc.internal.EndpointBuilder;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A region by its name. One that is newer than the SDK works too, since an OCID spells it out. */
record Region(String name, Realm realm) {
  static Region of(ClusterId.Oke cluster) {
    try {
      return new Region(
          cluster.region().contains("-")
              ? cluster.region()
              : com.oracle.bmc.Region.fromRegionCode(cluster.region()).getRegionId(),
          Realm.valueOf(cluster.realm().toUpperCase(Locale.ROOT)));
    } catch (IllegalArgumentException unknown) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "OCI has no region %s in a realm %s that the operator knows. Check clusterResourceId against oci ce cluster list."
              .formatted(cluster.region(), cluster.realm()));
    }
  }

  /** A region as a config names it, in the realm of a tenancy's OCID. Empty if it is malformed. */
  static Optional<Region> named(String name, String tenancy) {
    return Stream.of(Realm.values())
        .filter(realm -> tenancy.startsWith("ocid1.tenancy." + realm.getRealmId() + "."))
        .filter(_ -> name.matches("[a-z]+(-[a-z0-9]+)+"))
        .map(realm -> new Region(name, realm))
        .findFirst();
  }

  String endpoint(Service service) {
    return EndpointBuilder.createEndpoint(service, name, realm);
  }
}
