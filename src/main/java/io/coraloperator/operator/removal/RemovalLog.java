package io.coraloperator.operator.removal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.claims.AskedRemoval;
import io.coraloperator.claims.ClusterKey;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StaleView;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The last removals that started unconfirmed in a namespace, or through an account. Their resources
 * are soon gone, so they are kept in an annotation: on a Lease in the namespace, and on the
 * account. That outlasts a restart, and every shard reads it.
 */
@Singleton
public final class RemovalLog {
  private static final String LEASE = "coral-operator-removals";
  private static final String ANNOTATION = Api.GROUP + "/recent-removals";
  private static final int MOST_CLUSTERS = 10;

  /** The time in seconds, and fingerprints of the cluster's id and UID. Either may be empty. */
  private static final Pattern ENTRY = Pattern.compile("([0-9]{1,12}):([0-9a-f]*):([0-9a-f]*)");

  private final KubernetesClient management;

  RemovalLog(KubernetesClient management) {
    this.management = management;
  }

  public boolean hasBurstWith(AskedRemoval removal, String namespace, Optional<String> account) {
    return Stream.concat(lease(namespace).stream(), account.flatMap(this::account).stream())
        .flatMap(keeper -> entries(keeper).stream())
        .anyMatch(disguised(removal)::burstsWith);
  }

  public void add(AskedRemoval removal, String namespace, Optional<String> account) {
    try {
      HasMetadata lease = lease(namespace).orElseGet(() -> newLease(namespace));
      Stream.concat(Stream.of(lease), account.flatMap(this::account).stream())
          .forEach(keeper -> add(disguised(removal), keeper));
    } catch (KubernetesClientException e) {
      throw switch (e.getCode()) {
        // Another removal has started meanwhile, and may make this one part of a burst.
        case 409 -> new StaleView();
        case 400, 403, 422 ->
            new Problem(
                Reason.REMOVAL_HELD,
                "It is held, because the operator may not record it on the Lease %s/%s or on the account, and so could not tell a burst: %s."
                    .formatted(namespace, LEASE, e.getStatus().getMessage()));
        default -> e;
      };
    }
  }

  private void add(AskedRemoval removal, HasMetadata keeper) {
    List<AskedRemoval> entries = entries(keeper);
    if (entries.stream().anyMatch(removal::burstsWith)) {
      throw new StaleView();
    }
    if (entries.stream()
        .anyMatch(
            it -> it.cluster().matches(removal.cluster()) && !it.at().isBefore(removal.at()))) {
      return;
    }
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch
        .putObject("metadata")
        .put("resourceVersion", keeper.getMetadata().getResourceVersion())
        .putObject("annotations")
        .put(
            ANNOTATION,
            Stream.concat(
                    Stream.of(removal),
                    entries.stream().filter(it -> !it.cluster().matches(removal.cluster())))
                .limit(MOST_CLUSTERS)
                .map(RemovalLog::text)
                .collect(joining(" ")));
    management.resource(keeper).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
  }

  private Optional<HasMetadata> lease(String namespace) {
    return Optional.ofNullable(management.leases().inNamespace(namespace).withName(LEASE).get());
  }

  private Lease newLease(String namespace) {
    return management
        .resource(
            new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(LEASE)
                .addToLabels("app.kubernetes.io/name", Api.OPERATOR)
                .addToLabels("app.kubernetes.io/managed-by", Api.OPERATOR)
                .endMetadata()
                .build())
        .create();
  }

  private Optional<HasMetadata> account(String name) {
    return Optional.ofNullable(management.resources(CoralAccount.class).withName(name).get());
  }

  private static List<AskedRemoval> entries(HasMetadata keeper) {
    return ENTRY
        .matcher(keeper.getMetadata().getAnnotations().getOrDefault(ANNOTATION, ""))
        .results()
        .map(
            entry ->
                new AskedRemoval(
                    new ClusterKey(nonEmpty(entry.group(2)), nonEmpty(entry.group(3))),
                    Instant.ofEpochSecond(Long.parseLong(entry.group(1)))))
        .toList();
  }

  private static Optional<String> nonEmpty(String text) {
    return Optional.of(text).filter(_ -> !text.isEmpty());
  }

  private static String text(AskedRemoval entry) {
    return "%d:%s:%s"
        .formatted(
            entry.at().getEpochSecond(),
            entry.cluster().id().orElse(""),
            entry.cluster().uid().orElse(""));
  }

  /** Whoever may read an account need not be allowed to know its clusters. */
  private static AskedRemoval disguised(AskedRemoval removal) {
    ClusterKey key = removal.cluster();
    return new AskedRemoval(
        new ClusterKey(
            key.id().map(id -> Text.fingerprint(id, 16)),
            key.uid().map(uid -> Text.fingerprint(uid, 16))),
        removal.at());
  }
}
