package io.coraloperator.api.plan;

import io.coraloperator.api.PlannedChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a set of manifests would do to one resource.
 *
 * @param cluster the CoralCluster that it is, or is on
 * @param drift the changes that the base would make too
 * @param hidden what a plan of unreviewed manifests may not look at or show
 * @param incomplete whether that has kept it from working the changes out
 */
public record ResourcePlan(
    String kind,
    String name,
    Edit edit,
    @Nullable Place cluster,
    @Nullable Removal removal,
    @Nullable Turn wave,
    List<PlannedChange> changes,
    List<PlannedChange> drift,
    List<String> notes,
    List<String> hidden,
    boolean incomplete,
    List<Fault> errors) {
  /** What the manifests do to the resource itself, or to what it reads. */
  public enum Edit {
    ADDED,
    CHANGED,
    UNCHANGED,
    REMOVED
  }

  /** Whether a removal has the annotation that lets it through a burst. */
  public enum Removal {
    UNCONFIRMED,
    CONFIRMED
  }

  /** A CoralCluster's name, and its id in its cloud. */
  public record Place(String name, @Nullable String id) {}

  /** The wave that the changes wait for, and its place in its rollout. */
  public record Turn(String rollout, String name, int order) {}

  /**
   * Why it is invalid, would stall, or could not be checked. The field is empty unless the schema
   * refuses one.
   */
  public record Fault(String reason, String field, String message) {}

  /** For an object that has no steps of its own. */
  public static ResourcePlan remark(
      String kind,
      String name,
      Edit edit,
      List<String> notes,
      List<String> hidden,
      List<Fault> errors) {
    return new ResourcePlan(
        kind, name, edit, null, null, null, List.of(), List.of(), notes, hidden, false, errors);
  }

  public String resource() {
    return kind + " " + name;
  }
}
