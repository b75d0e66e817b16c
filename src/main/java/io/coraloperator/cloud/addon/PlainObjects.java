package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.DnsMappingSpec;
import io.coraloperator.api.addon.PriorityClassSpec;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.Differences;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Objects that need no chart. A label finds them again, so no status is needed to clear them away.
 */
public final class PlainObjects implements Addon {
  private static final String ADDON = Api.GROUP + "/addon";

  /**
   * Changes when a field is no longer declared, which a comparison of declared fields cannot see.
   */
  private static final String DECLARATION = Api.GROUP + "/declaration";

  /** The fields that the API server does not let change, or that would make it another thing. */
  private static final List<String> FIXED = List.of("/value", "/spec/type");

  private final AddonContext context;
  private final Class<? extends HasMetadata> kind;
  private final List<ObjectNode> declared;

  /** Whether another resource may declare what this one does not. */
  private final BooleanSupplier contested;

  public PlainObjects(
      AddonContext context,
      BooleanSupplier contested,
      Class<? extends HasMetadata> kind,
      List<ObjectNode> declared) {
    this.contested = contested;
    this.context = context;
    this.kind = kind;
    this.declared = declared;
  }

  public static PlainObjects priorityClasses(
      AddonContext context, Map<String, PriorityClassSpec> classes, BooleanSupplier contested) {
    return new PlainObjects(
        context,
        contested,
        PriorityClass.class,
        classes.entrySet().stream()
            // The cluster takes a new default only once the old one is gone.
            .sorted(Comparator.comparing(entry -> entry.getValue().globalDefault()))
            .map(
                entry ->
                    JsonBuilder.object(ObjectId.of(PriorityClass.class, "", entry.getKey()))
                        .set("value", entry.getValue().value())
                        .set("description", entry.getValue().description())
                        .set("globalDefault", entry.getValue().globalDefault())
                        .node())
            .toList());
  }

  public static PlainObjects dnsMappings(
      AddonContext context, Map<String, DnsMappingSpec> mappings, BooleanSupplier contested) {
    return new PlainObjects(
        context,
        contested,
        Service.class,
        mappings.entrySet().stream()
            .map(
                entry -> {
                  DnsMappingSpec mapping = entry.getValue();
                  Integer port = mapping.targetPort();
                  return JsonBuilder.object(
                          ObjectId.of(Service.class, mapping.namespace(), entry.getKey()))
                      .set("spec.type", "ExternalName")
                      .set("spec.externalName", mapping.targetDns().toLowerCase(Locale.ROOT))
                      .set("spec.ports", port == null ? null : List.of(Map.of("port", port)))
                      .node();
                })
            .toList());
  }

  @Override
  public void ensure(Steps steps, Step held) {
    Step target = steps.add(context.cluster().targetStep().needs(held));
    List<ObjectId> ids = declared.stream().map(object -> ObjectId.of(object, "")).toList();
    steps.add(
        new Step(
                "what is no longer declared",
                () -> contested.getAsBoolean() ? Finding.FINE : deleteAllBut(ids))
            .needs(target));
    for (ObjectNode object : declared) {
      ObjectId id = ObjectId.of(object, "");
      steps.add(
          new Step("the %s %s".formatted(id.kind(), id.name()), () -> observe(id, object))
              .owning()
              .needs(target));
    }
  }

  @Override
  public void remove(Steps steps, Step after, boolean clusterGone) {
    if (!clusterGone) {
      steps.add(new Step("the add-on's objects", () -> deleteAllBut(List.of())).needs(after));
    }
  }

  @Override
  public boolean isInstalled() {
    return declared.stream()
            .anyMatch(object -> context.live().get(ObjectId.of(object, "")).isPresent())
        || !context.live().list(kind, ADDON + "=" + context.addonName(), _ -> true).isEmpty();
  }

  @Override
  public Optional<String> conflictCure() {
    return Optional.of(
        "A cluster has one such resource. Merge the entries into one before deleting the other: the one that remains removes what it does not list.");
  }

  /** Whether this object exists and somebody else made it. */
  public boolean isOthers(ObjectId id) {
    return context
        .live()
        .get(id)
        .filter(object -> !label(object, VendorNames.MAKER_TAG).equals(Api.OPERATOR))
        .isPresent();
  }

  public void requireOursOrAdopted(ObjectId id) {
    if (context
        .live()
        .get(id)
        .filter(object -> !label(object, ADDON).equals(context.addonName()))
        .isPresent()) {
      context.requireAdopt(context.live().describe(id));
    }
  }

  private Finding observe(ObjectId id, ObjectNode object) {
    requireOursOrAdopted(id);
    LiveObjects live = context.live();
    ObjectNode wanted = object.deepCopy();
    wanted
        .withObject("/metadata/annotations")
        .put(DECLARATION, Text.fingerprint(object.toString(), 12));
    wanted.withObject("/metadata/labels").put(ADDON, context.addonName());
    if (!isOthers(id)) {
      wanted.withObject("/metadata/labels").put(VendorNames.MAKER_TAG, Api.OPERATOR);
    }
    Runnable apply = () -> live.apply(id, wanted, Api.OPERATOR);
    Optional<ObjectNode> found = live.get(id);
    List<FieldChange> fields =
        Differences.inDeclaredFields(found.orElseGet(() -> JsonBuilder.object(id).node()), wanted);
    if (found.isEmpty()) {
      return Finding.needed(Change.create(live.describe(id), fields, apply));
    }
    Optional<String> fixed =
        FIXED.stream()
            .filter(field -> !wanted.at(field).asText().equals(found.get().at(field).asText()))
            .findFirst();
    if (fixed.isEmpty()) {
      return fields.isEmpty()
          ? Finding.FINE
          : Finding.needed(Change.update(live.describe(id), fields, apply));
    }
    if (isOthers(id)) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s has %s at %s, which only replacing it can change, and the operator did not make it. Declare it as it is, or delete it."
              .formatted(live.describe(id), found.get().at(fixed.get()), fixed.get()));
    }
    return Finding.needed(delete(id), Change.create(live.describe(id), fields, apply));
  }

  private Finding deleteAllBut(List<ObjectId> kept) {
    String labels =
        ADDON + "=" + context.addonName() + "," + VendorNames.MAKER_TAG + "=" + Api.OPERATOR;
    return Finding.needed(
        context.live().list(kind, labels, _ -> true).stream()
            .map(object -> ObjectId.of(object, ""))
            .filter(id -> !kept.contains(id))
            .map(this::delete)
            .toList());
  }

  private Change delete(ObjectId id) {
    return Change.delete(context.live().describe(id), () -> context.live().delete(id));
  }

  private static String label(JsonNode object, String key) {
    return object.at("/metadata/labels").path(key).asText();
  }
}
