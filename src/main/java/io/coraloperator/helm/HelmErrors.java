package io.coraloperator.helm;

import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What helm's words for a failure mean, whether it has just said them or left them in its record.
 */
public final class HelmErrors {
  /** The operator's own words for a helm that it stopped, or found dead. */
  public static final String INTERRUPTED = "interrupted before it finished";

  private static final Pattern DENIED =
      Pattern.compile(
          "User \"[^\"]*\" cannot [^\\n]*|user \"[^\"]*\" .* is attempting to grant RBAC permissions not currently held|provide credentials|Unauthorized");

  /**
   * What goes away by itself: the network, a busy server, a webhook that is starting, our own
   * restart.
   */
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "(?i)cluster unreachable|connection re(fused|set)|i/o timeout|handshake timeout|\\bEOF\\b|broken pipe|no such host|failed calling webhook|too many requests|currently unable to|an error on the server|etcdserver|is being terminated|another operation|object has been modified|context canceled|"
              + INTERRUPTED);

  private HelmErrors() {}

  /** Whether the same upgrade could succeed later, so that rolling back would be hasty. */
  static boolean mayBeTransient(String failure) {
    return TRANSIENT.matcher(failure).find() || DENIED.matcher(failure).find();
  }

  public static Interruption explain(String failure, Target target, ReleaseName release) {
    // A YAML error quotes the start of a value in backticks: too little for the redactor to find.
    String said = failure.replaceAll("`[^`]*\\.\\.\\.`", FieldChange.HIDDEN);
    Matcher denied = DENIED.matcher(said);
    if (denied.find()) {
      return target.denied(denied.group());
    }
    return TRANSIENT.matcher(said).find()
        ? new StillWaiting(
            "Helm could not finish with %s, and will try again: %s".formatted(release, said))
        : new Problem(
            Reason.HELM_FAILED,
            "Helm failed on %s. Correct the chart or its values. Helm said: %s"
                .formatted(release, said));
  }
}
