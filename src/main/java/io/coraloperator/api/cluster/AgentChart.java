package io.coraloperator.api.cluster;

import io.coraloperator.api.ChartSource;
import io.coraloperator.api.NameRef;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The agent's chart. */
@ValidationRule(value = ChartSource.REPOSITORY_RULE, message = ChartSource.REPOSITORY_MESSAGE)
@ValidationRule(value = ChartSource.NAME_RULE, message = ChartSource.NAME_MESSAGE)
@ValidationRule(value = ChartSource.VERSION_RULE, message = ChartSource.VERSION_MESSAGE)
public record AgentChart(
    @Default(REPOSITORY) String repository,
    @Default("coral-agent") String name,
    @Required String version,
    @Nullable String digest,
    @Nullable NameRef pullSecretRef)
    implements ChartSource {
  public static final String REPOSITORY = "oci://ghcr.io/getzoorik/charts";
}
