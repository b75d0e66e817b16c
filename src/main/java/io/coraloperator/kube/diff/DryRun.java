package io.coraloperator.kube.diff;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.ObjectWrite;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Asks the API server what applying an object again would change. */
public final class DryRun {
  private static final Pattern NO_RIGHT =
      Pattern.compile("cannot (patch|update|create) resource|attempting to grant RBAC");

  /** Fingerprints of a version of an object, with its declaration, that were found the same. */
  private static final Cache<String, Boolean> SAME =
      Caffeine.newBuilder().maximumSize(100_000).build();

  private static final Pattern EXCLUSIVE =
      Pattern.compile("may not (be specified|be used|specify more than)");

  private DryRun() {}

  public static Comparison compare(
      LiveObjects objects, ObjectId id, ObjectNode declared, ObjectNode live, String manager) {
    return compare(objects, id, declared, live, live, manager);
  }

  /** {@code base} is the live object without the fields that the write is to take away. */
  public static Comparison compare(
      LiveObjects objects,
      ObjectId id,
      ObjectNode declared,
      ObjectNode live,
      ObjectNode base,
      String manager) {
    if (!base.equals(live)) {
      return ask(objects, id, declared, live, base, manager);
    }
    if (isUntouched(declared, live, manager)) {
      return new Comparison.Same();
    }
    String version =
        Text.fingerprint(
            String.join(
                " ",
                objects.endpoint(),
                live.at("/metadata/uid").asText(),
                live.at("/metadata/resourceVersion").asText(),
                declared.toString()),
            24);
    if (SAME.getIfPresent(version) != null) {
      return new Comparison.Same();
    }
    Comparison found = ask(objects, id, declared, live, base, manager);
    if (found instanceof Comparison.Same) {
      SAME.put(version, true);
    }
    return found;
  }

  /** Whether the API server's words are a refusal of the operator, and not of the object. */
  public static boolean lacksRight(Problem refusal) {
    return NO_RIGHT.matcher(refusal.getMessage()).find();
  }

  /**
   * Whether server-side apply cannot take the object: it has two entries of one key, or an unknown
   * field.
   */
  public static boolean isUntypable(String refusal) {
    return refusal.contains("failed to create typed") || refusal.contains("strict decoding error");
  }

  /** The same, or it has kept a default that the new value of another field rules out. */
  public static boolean needsClientSide(String refusal) {
    return isUntypable(refusal) || EXCLUSIVE.matcher(refusal).find();
  }

  /**
   * A removed field shows in the values, and an added one in the managers, so no request is needed.
   */
  private static boolean isUntouched(ObjectNode declared, ObjectNode live, String manager) {
    return Fields.holdLiterally(declared, live)
        && live.at("/metadata/managedFields")
            .valueStream()
            .allMatch(
                entry ->
                    entry.path("manager").asText().equals(manager)
                        || entry.path("subresource").asText().equals("status"));
  }

  /** Tries the gentlest write first. The others do what helm's client-side apply could. */
  private static Comparison ask(
      LiveObjects objects,
      ObjectId id,
      ObjectNode declared,
      ObjectNode live,
      ObjectNode base,
      String manager) {
    List<Supplier<ObjectWrite>> writes =
        List.of(
            () -> new ObjectWrite(ObjectWrite.Way.APPLY, declared, manager),
            () ->
                new ObjectWrite(
                    ObjectWrite.Way.REPLACE,
                    (ObjectNode) Fields.overlay(base, declared, true),
                    manager),
            () ->
                new ObjectWrite(
                    ObjectWrite.Way.REPLACE,
                    (ObjectNode) Fields.overlay(base, declared, false),
                    manager),
            () ->
                new ObjectWrite(
                    ObjectWrite.Way.REPLACE, Fields.withDeclaredParts(base, declared), manager));
    List<Problem> refusals = new ArrayList<>();
    // An apply takes away only what its own manager has written.
    for (Supplier<ObjectWrite> next : writes.subList(base.equals(live) ? 0 : 1, writes.size())) {
      ObjectWrite write = next.get();
      try {
        List<Difference> differences =
            Differences.between(live, objects.dryRun(id, write), declared);
        return differences.isEmpty()
            ? new Comparison.Same()
            : new Comparison.Differs(differences, write, !refusals.isEmpty());
      } catch (Problem refusal) {
        if (lacksRight(refusal)) {
          return new Comparison.Unchecked(refusal);
        }
        if (refusal.reason() != Reason.CLUSTER_REJECTED) {
          throw refusal;
        }
        if (write.way() == ObjectWrite.Way.REPLACE || !isUntypable(refusal.getMessage())) {
          refusals.add(refusal);
        }
      }
    }
    throw refusals.getFirst();
  }
}
