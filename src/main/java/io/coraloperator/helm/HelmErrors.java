package io.coraloperator.helm;

import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * What helm's words for a failure mean, whether it has just said them or left them in its record.
 */
public final class HelmErrors {
  /** The operator's own words for a helm that it stopped, or found dead. */
  public static final String INTERRUPTED = "interrupted before it finished";

  /** The operator's own words for a revision that it gives up on, before the cause. */
  static final String NO_ROLLOUT = "its rollout did not finish within the deadline: ";

  private static final String SAID = "Helm said: ";

  private static final Pattern HOOK =
      Pattern.compile("hooks failed|failed (pre|post)-install|waited for the hook");

  /** A CRD may yet come, from another add-on. Helm gives no cause for a failed deletion. */
  private static final Pattern UNSERVED =
      Pattern.compile("no matches for kind|failed to delete release");

  private static final Pattern DENIED =
      Pattern.compile(
          "User \"[^\"]*\" cannot [^\\n]*|user \"[^\"]*\" .* is attempting to grant RBAC permissions not currently held|provide credentials|Unauthorized");

  /**
   * What goes away by itself: the network, a busy server, a webhook that is starting, our own
   * restart.
   */
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "(?i)cluster unreachable|connection re(fused|set)|i/o timeout|handshake timeout|\\bEOF\\b|broken pipe|no such host|failed calling webhook|too many requests|currently unable to|an error on the server|etcdserver|is being terminated|another operation|name that is still in use|release: already exists|has no deployed releases|waited for the cluster|object has been modified|context canceled|"
              + INTERRUPTED);

  private HelmErrors() {}

  /** Whether the same upgrade could succeed later, so that rolling back would be hasty. */
  static boolean mayBeTransient(String failure) {
    return !failure.contains(NO_ROLLOUT)
        && (TRANSIENT.matcher(failure).find() || DENIED.matcher(failure).find());
  }

  static boolean isOfHook(String failure) {
    return HOOK.matcher(failure).find();
  }

  /** Whether helm met a kind that the cluster does not serve. */
  public static boolean lacksKind(String failure) {
    return UNSERVED.matcher(failure).find();
  }

  /** Helm's part of a problem from {@link #explain}. */
  static String saidIn(Problem problem) {
    return StringUtils.substringAfter(problem.getMessage(), SAID);
  }

  /** A YAML error quotes the start of a value in backticks: too little for the redactor to find. */
  static String withoutQuotedValues(String failure) {
    return failure.replaceAll("`[^`]*\\.\\.\\.`", FieldChange.HIDDEN);
  }

  public static Interruption explain(String failure, Target target, ReleaseName release) {
    String said = withoutQuotedValues(failure);
    Matcher denied = DENIED.matcher(said);
    if (denied.find()) {
      return target.denied(denied.group());
    }
    if (lacksKind(said)) {
      return new Problem(
          Reason.CLUSTER_REJECTED,
          "The cluster cannot take %s as it is. Install the CRD that it needs, or correct the chart; the operator keeps trying. %s%s"
              .formatted(release, SAID, said));
    }
    return TRANSIENT.matcher(said).find()
        ? new StillWaiting(
            "Helm could not finish with %s, and will try again: %s".formatted(release, said))
        : new Problem(
            Reason.HELM_FAILED,
            "Helm failed on %s. Correct the chart or its values. %s%s"
                .formatted(release, SAID, said));
  }
}
