package io.coraloperator.cloud.aws.iam;

import io.coraloperator.support.Glob;
import java.util.Locale;
import java.util.Objects;

/**
 * The smallest part of an IAM policy: one action, for one resource or principal. Two policies mean
 * the same when they have the same grants, however they are laid out.
 *
 * @param target such as {@code Resource *} or {@code Principal Service pods.eks.amazonaws.com}
 * @param conditions in a fixed order; empty for none
 */
public record Grant(String effect, String action, String target, String conditions) {

  /** Whether this allows the action, by name or by wildcard, under whatever conditions. */
  public boolean allows(String wanted) {
    return effect.equals("Allow") && Glob.IAM_ACTION.matches(action, wanted);
  }

  /** IAM ignores the case of actions, but people are shown the one that was written. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Grant that
        && effect.equals(that.effect)
        && action.equalsIgnoreCase(that.action)
        && target.equals(that.target)
        && conditions.equals(that.conditions);
  }

  @Override
  public int hashCode() {
    return Objects.hash(effect, action.toLowerCase(Locale.ROOT), target, conditions);
  }

  @Override
  public String toString() {
    return "%s %s, %s%s"
        .formatted(effect, action, target, conditions.isEmpty() ? "" : " if " + conditions);
  }
}
