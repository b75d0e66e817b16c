package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.azure.AksCluster;
import io.coraloperator.cloud.azure.pool.AgentPool;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Puts back the minimums that Coral lowered on a cluster's agent pools, whoever manages them. */
final class AksMinimums {
  private final AksView view;

  AksMinimums(AksView view) {
    this.view = view;
  }

  Step restore(Supplier<List<AgentPool>> pools) {
    return new Step("the agent pools' minimums", () -> observe(pools.get()));
  }

  private Finding observe(List<AgentPool> pools) {
    List<AgentPool> lowered = pools.stream().filter(pool -> !restored(pool).equals(pool)).toList();
    if (lowered.isEmpty()) {
      return Finding.FINE;
    }
    return Finding.needed(lowered.stream().filter(pool -> !pool.busy()).map(this::change).toList())
        .then(
            Finding.waiting(
                "Waiting for AKS to update the agent pools %s."
                    .formatted(lowered.stream().map(AgentPool::name).toList())));
  }

  private Change change(AgentPool pool) {
    AgentPool after = restored(pool);
    var fields = new ArrayList<FieldChange>();
    if (!Objects.equals(pool.minimum(), after.minimum())) {
      fields.add(FieldChange.of("minCount", pool.minimum(), after.minimum()));
    }
    fields.addAll(FieldChange.between("tags.", pool.tags(), after.tags()));
    return Change.update(
        "Agent pool " + pool.name(),
        fields,
        () -> view.azure().api().updatePool(pool.name(), AksMinimums::restored));
  }

  private static AgentPool restored(AgentPool pool) {
    return AksCluster.MINIMUM_TAGS
        .restore(pool.tags(), pool.minimum(), pool.maximum())
        .map(
            restore -> {
              Map<String, String> tags = Tags.anyCase(pool.tags());
              restore.tagKeys().forEach(tags::remove);
              return pool.with(
                  restore.raiseTo() == null ? pool.minimum() : restore.raiseTo(), tags);
            })
        .orElse(pool);
  }
}
