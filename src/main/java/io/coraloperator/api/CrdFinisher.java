package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.api.plan.CoralPlan;
import io.coraloperator.api.rollout.CoralRollout;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs at build time, to restore what the generator loses: the order of columns, and a kind's
 * description.
 */
public final class CrdFinisher implements CRDPostProcessor {
  @Override
  public HasMetadata process(HasMetadata generated, String crdVersion) {
    var spec = ((CustomResourceDefinition) generated).getSpec();
    Class<?> kind =
        Stream.<Class<?>>of(
                CoralAccount.class,
                CoralCluster.class,
                CoralAddon.class,
                CoralNodePool.class,
                CoralRollout.class,
                CoralPlan.class)
            .filter(type -> type.getSimpleName().equals(spec.getNames().getKind()))
            .findFirst()
            .orElseThrow();
    List<String> declared =
        Stream.of(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
            .map(AdditionalPrinterColumn::name)
            .toList();
    spec.getVersions()
        .getFirst()
        .getAdditionalPrinterColumns()
        .sort(Comparator.comparingInt(column -> declared.indexOf(column.getName())));
    var schema = spec.getVersions().getFirst().getSchema().getOpenAPIV3Schema();
    Optional.ofNullable(kind.getAnnotation(JsonClassDescription.class))
        .ifPresent(description -> schema.setDescription(description.value()));
    return generated;
  }
}
