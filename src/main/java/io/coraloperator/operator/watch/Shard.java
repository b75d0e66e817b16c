package io.coraloperator.operator.watch;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The CoralClusters that one operator runs. Its leader tells the other operators by the name under
 * which it holds its Lease.
 *
 * @param selector empty for all
 * @param namespaces empty for all
 */
record Shard(String selector, Set<String> namespaces) {
  private static final Shard EVERYTHING = new Shard("", Set.of());
  private static final Pattern HOLDER = Pattern.compile("[^;]*; selector: (.*); namespaces: (.*)");

  /** A Lease outlives its release, but a shard that is only restarting still counts. */
  private static final Duration LONGEST_ABSENCE = Duration.ofMinutes(10);

  /** The shard that a Lease stands for, if it is an operator's and was renewed lately. */
  static Optional<Shard> of(Lease lease, Instant now) {
    LeaseSpec spec = lease.getSpec();
    if (spec == null
        || spec.getRenewTime() == null
        || spec.getRenewTime().toInstant().plus(LONGEST_ABSENCE).isBefore(now)) {
      return Optional.empty();
    }
    Matcher holder = HOLDER.matcher(String.valueOf(spec.getHolderIdentity()));
    if (holder.matches()) {
      String names = holder.group(2);
      return Optional.of(
          new Shard(
              holder.group(1),
              names.isEmpty() ? Set.of() : new TreeSet<>(List.of(names.split(",", -1)))));
    }
    // Between leaders, or held by an older version, it may stand for any cluster.
    return Optional.of(EVERYTHING)
        .filter(_ -> lease.getMetadata().getName().matches("coral-operator(-.+)?"));
  }

  String holderIdentity(String replica) {
    return "%s; selector: %s; namespaces: %s"
        .formatted(replica, selector, String.join(",", new TreeSet<>(namespaces)));
  }

  boolean watches(String namespace) {
    return namespaces.isEmpty() || namespaces.contains(namespace);
  }
}
