package io.coraloperator.agent;

import io.coraloperator.api.cluster.AdoptedSettings;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.Mark;
import io.coraloperator.plan.Read;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of the agent's cloud identity. It is kept on the agent's release, because it
 * must outlast the identity, and an adopted one is not the operator's to tag.
 */
record IdentityMarks(InstalledAgent agent) {
  /** Status stands in for a mark that release 0.1.0 did not write, or that cannot be read now. */
  AgentIdentity.Outputs recall() {
    ClusterStatus last = agent.cluster.resource().lastStatus();
    return new AgentIdentity.Outputs(
        mark(Mark.CLIENT_ID).orElse(last.clientId()),
        mark(Mark.ROLE_DEFINITION).orElse(last.roleDefinitionId()),
        last.roleArn(),
        mark(Mark.ADOPTED_LOWERING)
            .map(lowers -> new AdoptedSettings(Boolean.parseBoolean(lowers), adoptedIdentity()))
            .orElse(last.adopted()));
  }

  /** What this reconcile has seen, over what was remembered. */
  Map<Mark, String> of(AgentIdentity.Outputs seen) {
    Map<Mark, String> marks = new EnumMap<>(Mark.class);
    for (AgentIdentity.Outputs outputs : List.of(recall(), seen)) {
      Optional.ofNullable(outputs.clientId()).ifPresent(id -> marks.put(Mark.CLIENT_ID, id));
      Optional.ofNullable(outputs.roleDefinitionId())
          .ifPresent(guid -> marks.put(Mark.ROLE_DEFINITION, guid));
      Optional<AdoptedSettings> adopted = Optional.ofNullable(outputs.adopted());
      adopted.ifPresent(
          settings -> marks.put(Mark.ADOPTED_LOWERING, Boolean.toString(settings.lowerMinimums())));
      adopted
          .map(AdoptedSettings::identity)
          .ifPresent(way -> marks.put(Mark.ADOPTED_IDENTITY, way.name()));
    }
    return marks;
  }

  private EksOptions.@Nullable Identity adoptedIdentity() {
    return EnumUtils.getEnum(EksOptions.Identity.class, mark(Mark.ADOPTED_IDENTITY).orElse(""));
  }

  private Optional<String> mark(Mark mark) {
    return switch (Read.optional(() -> agent.release.mark(mark))) {
      case Read.Found(String value) -> Optional.of(value);
      case Read.Absent<String> _ -> Optional.empty();
      // Only a disconnect gets here. It revokes what it can, and the uninstall reports the failure.
      case Read.Failed<String> _ -> Optional.empty();
    };
  }
}
