package io.coraloperator.cloud.aws.iam;

import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.cloud.aws.addon.EksAddon;
import io.coraloperator.cloud.aws.pool.ScalingGroup;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.ResourceInUseException;

/** The add-on that hands pods their roles. All workloads share it, so it is never removed. */
public final class PodIdentityAgent {
  private static final String NAME = "eks-pod-identity-agent";

  /** From this build on, it stays off the nodes of Auto Mode, which run one of their own. */
  private static final String FITS_AUTO_MODE = "v1.3.4-eksbuild.1";

  private final EksCluster cluster;
  private final Lazy<Boolean> needed;
  private final Lazy<Optional<EksAddon.Live>> addon;

  public PodIdentityAgent(EksCluster cluster) {
    this.cluster = cluster;
    // Auto Mode has the agent built in, on its own nodes alone.
    needed = new Lazy<>(() -> !cluster.facts().autoMode() || ScalingGroup.existIn(cluster));
    addon = new Lazy<>(new EksAddon(cluster, NAME)::describe);
  }

  public Finding installed() {
    if (addon.get().isPresent() || !needed.get()) {
      return Finding.FINE;
    }
    return Finding.needed(
        Change.create(
            "EKS add-on " + NAME,
            List.of(),
            () -> {
              cluster.eks().write("CreateAddon", this::create);
              addon.forget();
            }));
  }

  /** Whether this call made it. A cluster's add-ons all ask for it at the same moment. */
  private boolean create(EksClient eks) {
    try {
      eks.createAddon(
          request ->
              request
                  .clusterName(cluster.name())
                  .addonName(NAME)
                  .tags(new Owner(cluster, "").tags()));
      return true;
    } catch (ResourceInUseException madeMeanwhile) {
      return false;
    }
  }

  Finding running() {
    if (!needed.get()) {
      return Finding.FINE;
    }
    return addon
        .get()
        .map(this::health)
        .orElseGet(() -> Finding.waiting("Waiting for the EKS add-on " + NAME + " to appear."));
  }

  private Finding health(EksAddon.Live addon) {
    if (cluster.facts().autoMode()
        && addon.settings().version().matches("v1[.]([0-2][.]|3[.][0-3]-).*")) {
      return Finding.fine(
          "The EKS add-on %s is %s, which clashes with the agent on Auto Mode's own nodes. Update it to %s or later."
              .formatted(NAME, addon.settings().version(), FITS_AUTO_MODE));
    }
    String state =
        "The EKS add-on %s is %s. %s".formatted(NAME, addon.status(), addon.issues()).strip();
    return switch (addon.status()) {
      case "ACTIVE", "UPDATING" -> Finding.FINE;
      case "CREATING", "DELETING" -> Finding.waiting(state);
      case "CREATE_FAILED", "DELETE_FAILED" ->
          throw new Problem(
              Reason.CLOUD_REJECTED,
              state
                  + " Cure that and delete the add-on, which the operator then creates again; or use IRSA.");
      // It runs on some nodes or in its old version, and may heal by itself.
      default -> Finding.fine(state);
    };
  }
}
