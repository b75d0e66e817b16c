package io.coraloperator.plan;

import io.coraloperator.api.FieldChange;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One write. Plan mode shows it and Apply runs it.
 *
 * @param object what is written to, as people name it: "IAM role zoorik-agent-prod"
 * @param write must be safe to repeat, since a reply can be lost
 * @param drift for a repair of an object in a cluster, what is known of the edit that it undoes
 * @param intent differs between two changes of one object that aim at different results. It is
 *     never shown
 * @param partOf the object of the change that brings this one about. It is then only listed
 * @param ungated whether it needs no wave, even where an edit cannot be told from drift
 */
public record Change(
    Action action,
    String object,
    List<FieldChange> fields,
    Runnable write,
    Optional<Drift> drift,
    String intent,
    Optional<String> partOf,
    boolean ungated) {

  /**
   * An edit by someone else, which this change undoes.
   *
   * @param manager who made the edit, if the API server says
   * @param leaving gives what is left of the repair without the fields that have these paths
   */
  public record Drift(Optional<String> manager, Function<Set<String>, Optional<Change>> leaving) {}

  public Change(Action action, String object, List<FieldChange> fields, Runnable write) {
    this(action, object, fields, write, Optional.empty(), "", Optional.empty(), false);
  }

  public Change repairing(Drift edit) {
    return new Change(action, object, fields, write, Optional.of(edit), intent, partOf, ungated);
  }

  /** For a change whose fields, being partly hidden, do not say what it aims at. */
  public Change toward(String result) {
    return new Change(
        action, object, fields, write, drift, Text.fingerprint(result, 16), partOf, ungated);
  }

  public Change asPartOf(String whole) {
    return new Change(action, object, fields, write, drift, intent, Optional.of(whole), ungated);
  }

  public Change needingNoWave() {
    return new Change(action, object, fields, write, drift, intent, partOf, true);
  }

  /** Whether it could be part of an edit that has to wait for its wave. */
  boolean mayBeGated() {
    return !ungated && drift.isEmpty() && action != Action.RECORD && action != Action.ROLL_BACK;
  }

  public static Change create(String object, List<FieldChange> fields, Runnable write) {
    return new Change(Action.CREATE, object, fields, write);
  }

  public static Change update(String object, List<FieldChange> fields, Runnable write) {
    return new Change(Action.UPDATE, object, fields, write);
  }

  /**
   * Notes a fact that a later reconcile needs, in a tag, label or annotation. It changes nothing
   * that a manifest declares, so it is in no plan and no event.
   */
  public static Change record(String object, Runnable write) {
    return new Change(Action.RECORD, object, List.of(), write);
  }

  public static Change delete(String object, Runnable write) {
    return new Change(Action.DELETE, object, List.of(), write);
  }

  /** What a change does, as a plan and as an event say it. */
  public enum Action {
    CREATE("Create", "Created"),
    UPDATE("Update", "Updated"),
    DELETE("Delete", "Deleted"),
    INSTALL("Install", "Installed"),
    UPGRADE("Upgrade", "Upgraded"),
    ROLL_BACK("RollBack", "RolledBack"),
    UNINSTALL("Uninstall", "Uninstalled"),
    RESTART("Restart", "Restarted"),
    NOTIFY("Notify", "Notified"),
    RECORD("Record", "Recorded");

    final String planned;
    public final String done;

    Action(String planned, String done) {
      this.planned = planned;
      this.done = done;
    }

    String noun() {
      return switch (this) {
        case CREATE -> "creation";
        case DELETE -> "deletion";
        default -> planned.toLowerCase(Locale.ROOT);
      };
    }
  }
}
