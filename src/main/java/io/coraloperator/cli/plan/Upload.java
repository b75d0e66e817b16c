package io.coraloperator.cli.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.plan.Packed;
import io.coraloperator.api.plan.PlanSpec;
import io.coraloperator.api.plan.ProposedObject;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.input.Document;
import io.coraloperator.cli.input.Input;
import io.coraloperator.cli.input.Mistake;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.schema.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is sent of the manifests: the operator's kinds, ConfigMaps that may hold values, and of a
 * Secret only the name.
 */
final class Upload {
  private static final String SECRET = "Secret";
  private static final String CONFIG_MAP = "ConfigMap";

  /** Each makes a Secret, by default of its own name. */
  private static final Set<String> MAKE_SECRETS = Set.of(SECRET, "SealedSecret", "ExternalSecret");

  private final Input after;
  private final Optional<Input> before;
  private final String namespace;
  private final Map<Document.Key, Document> next;
  private final Map<Document.Key, Document> former;

  Upload(Input after, Optional<Input> before, String namespace) {
    this.after = after;
    this.before = before;
    this.namespace = namespace;
    next = after.byKey(namespace);
    former = before.map(base -> base.byKey(namespace)).orElse(Map.of());
  }

  static boolean concerns(Document document) {
    return document.isCoral()
        || document.kind().equals(CONFIG_MAP)
        || MAKE_SECRETS.contains(document.kind());
  }

  /** A base that cannot be read would pass for a removal of nothing. */
  List<Mistake> mistakes(boolean onlyThere) {
    List<Mistake> mistakes = new ArrayList<>(after.mistakesIn(namespace, onlyThere));
    before.ifPresent(base -> mistakes.addAll(base.mistakes()));
    // The operator checks the rest, but a plan is addressed by these.
    next.forEach(
        (key, document) -> {
          if (document.isCoral() && !isAddressable(key)) {
            Validator.check(document.json(), Optional.empty())
                .forEach(violation -> mistakes.add(Mistake.in(document, namespace, violation)));
          }
        });
    if (mistakes.isEmpty() && keys().allMatch(key -> MAKE_SECRETS.contains(key.kind()))) {
      throw new CommandFailure(
          "The input has no Coral resource or ConfigMap, so there is nothing to plan. Check the path, or what feeds the pipe.");
    }
    return mistakes;
  }

  /**
   * Where there is a Coral resource, the ConfigMaps of other namespaces are somebody else's
   * business.
   */
  Map<String, PlanSpec> byNamespace(boolean changedOnly) {
    SortedSet<String> namespaces = namespacesOf(key -> isCoral(key) && !key.namespace().isEmpty());
    if (namespaces.isEmpty()) {
      namespaces.addAll(namespacesOf(key -> key.kind().equals(CONFIG_MAP)));
    }
    if (namespaces.isEmpty()) {
      namespaces.add(namespace);
    }
    Map<String, PlanSpec> specs = new TreeMap<>();
    for (String where : namespaces) {
      // Accounts have no namespace, and go along once, to be checked.
      List<ProposedObject> objects =
          keys()
              .filter(
                  key ->
                      key.namespace().equals(where)
                          || (key.namespace().isEmpty() && where.equals(namespaces.first())))
              .flatMap(key -> proposed(key).stream())
              .distinct()
              .toList();
      String packed = Packed.pack(objects);
      if (packed.length() > PlanSpec.MOST_PACKED) {
        throw new CommandFailure(
            "The manifests of the namespace %s pass the limit of %d KiB when packed. Plan fewer at a time."
                .formatted(where, PlanSpec.MOST_PACKED >> 10));
      }
      specs.put(where, new PlanSpec(packed, before.isPresent(), changedOnly));
    }
    return specs;
  }

  /** The Secrets that the change may add, edit or remove. */
  List<String> secretsWithheld() {
    return keys()
        .filter(key -> MAKE_SECRETS.contains(key.kind()) && !isAsInBase(key))
        .map(Document.Key::toString)
        .toList();
  }

  /** Empty for a live resource that only reads something of the input. */
  String fileOf(String where, ResourcePlan plan) {
    return Stream.of(where, "")
        .map(scope -> new Document.Key(plan.kind(), scope, plan.name()))
        .flatMap(key -> document(key).stream())
        .map(Document::file)
        .findFirst()
        .orElse("");
  }

  private Optional<ProposedObject> proposed(Document.Key key) {
    if (MAKE_SECRETS.contains(key.kind())) {
      return Optional.ofNullable(next.get(key))
          .map(
              secret ->
                  new ProposedObject(
                      SECRET,
                      Optional.of(secret.json().at("/spec/target/name").asText())
                          .filter(name -> name.matches(Api.NAME))
                          .orElse(key.name()),
                      null,
                      null,
                      false));
    }
    boolean same = isAsInBase(key);
    return Optional.of(
        new ProposedObject(
            key.kind(),
            key.name(),
            sent(next.get(key)),
            same ? null : sent(former.get(key)),
            same));
  }

  private static @Nullable InlineValues sent(@Nullable Document document) {
    if (document == null) {
      return null;
    }
    ObjectNode json = document.json().deepCopy().without("status");
    if (json.get("metadata") instanceof ObjectNode metadata) {
      metadata.remove("managedFields");
    }
    return InlineValues.of(document.isCoral() ? json : json.retain("data"));
  }

  private boolean isAsInBase(Document.Key key) {
    return next.containsKey(key)
        && Optional.ofNullable(former.get(key))
            .map(Document::json)
            .equals(document(key).map(Document::json));
  }

  private boolean isCoral(Document.Key key) {
    return document(key).filter(Document::isCoral).isPresent();
  }

  private Optional<Document> document(Document.Key key) {
    return Optional.ofNullable(next.getOrDefault(key, former.get(key)));
  }

  private Stream<Document.Key> keys() {
    return Stream.concat(next.keySet().stream(), former.keySet().stream())
        .distinct()
        .filter(Upload::isAddressable);
  }

  private SortedSet<String> namespacesOf(Predicate<Document.Key> which) {
    return keys()
        .filter(which)
        .map(Document.Key::namespace)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static boolean isAddressable(Document.Key key) {
    return key.kind().matches("[A-Za-z]{1,63}")
        && key.name().length() <= 253
        && key.name().matches(Api.NAME)
        && (key.namespace().isEmpty() || key.namespace().matches(Api.LABEL));
  }
}
