package io.coraloperator.agent;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.SecretKeyRef;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.helm.Mark;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StoredSecret;
import io.coraloperator.plan.Unreviewed;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The connect token, which works once: when one is needed, whether it is good, and when to deliver
 * it.
 */
final class Enrolment {
  /** Between redeeming a token and storing its credential, an agent looks unenrolled. */
  private static final Duration STORING_TIME = Duration.ofSeconds(15);

  private static final Set<Reason> NO_TOKEN =
      Set.of(Reason.TOKEN_REQUIRED, Reason.SECRET_NOT_FOUND, Reason.INVALID_SECRET);

  final TokenCopy copy;
  private final AgentSpec spec;
  private final InstalledAgent agent;
  private final ControlPlane controlPlane;
  private final RunContext context;
  private final Lazy<String> declared = new Lazy<>(this::readDeclared);

  /** The token that the agent should enrol with now, if it should. */
  private final Lazy<Optional<String>> wanted = new Lazy<>(this::findWanted);

  private final Lazy<Optional<String>> spent;

  /** By token and credential, whether the one is known to have given the other. */
  private final Map<List<String>, Boolean> proofs = new HashMap<>();

  private boolean unanswered;

  Enrolment(AgentSpec spec, InstalledAgent agent, ControlPlane controlPlane, RunContext context) {
    this.spec = spec;
    this.agent = agent;
    this.controlPlane = controlPlane;
    this.context = context;
    this.copy = new TokenCopy(agent, context.redactor());
    Optional<String> inStatus =
        Optional.ofNullable(agent.cluster.resource().lastStatus().spentToken());
    this.spent = new Lazy<>(() -> agent.release.mark(Mark.SPENT_TOKEN).or(() -> inStatus));
  }

  /** The fingerprint of the token that the agent enrolled with. */
  Optional<String> spentToken() {
    return spent.known().flatMap(fingerprint -> fingerprint);
  }

  /** What must outlast the token's copy. */
  Map<Mark, String> marks() {
    Map<Mark, String> marks = new EnumMap<>(Mark.class);
    spent.get().ifPresent(fingerprint -> marks.put(Mark.SPENT_TOKEN, fingerprint));
    copy.answered().ifPresent(fingerprint -> marks.put(Mark.REENROLLED, fingerprint));
    return marks;
  }

  /** With no enrolled agent and no good token, nothing may be granted or installed. */
  Step tokenStep() {
    return Step.check(
        "a usable connect token",
        () -> {
          if (enrolled()) {
            noteSpent();
          } else if (credential().isEmpty()) {
            wanted.get();
          }
        });
  }

  boolean keepsWiring() {
    return switch (Read.optional(wanted)) {
      case Read.Found<String> _ -> false;
      case Read.Absent<String> _ -> true;
      // The delivery reports it, and meanwhile the agent's pod must not wait for a copy.
      case Read.Failed<String> _ -> true;
    };
  }

  /** The chart makes the namespace, so the copy follows the release; the pod waits for it. */
  Step deliveryStep(BooleanSupplier usesCopy) {
    return new Step(
        "the connect token's copy",
        () ->
            wanted
                .get()
                .map(token -> deliver(token, usesCopy))
                .orElseGet(() -> restoreCopy(usesCopy)));
  }

  Step enrolledStep() {
    return new Step(
        "the agent's enrolment",
        () -> {
          if (!enrolled()) {
            return Finding.waiting(
                    "Waiting for the agent to enrol with the control plane."
                        + (unanswered
                            ? " That does not answer the operator's look-up of the token, so a spent or expired one would go unnoticed."
                            : ""))
                .until(agent.live.moved(List.of(AgentObjects.CREDENTIAL)));
          }
          noteSpent();
          return Finding.FINE;
        });
  }

  private Finding deliver(String token, BooleanSupplier usesCopy) {
    if (copy.holds(token) && !copy.reenrolmentAsked()) {
      return Finding.FINE;
    }
    // A first pod waits for the copy, and new wiring brings a new pod by itself.
    boolean wasRunningOnCopy =
        copy.exists()
            || (credential().isPresent()
                && usesCopy.getAsBoolean()
                && !agent.release.justWritten());
    return Finding.needed(copy.deliver(token, !copy.holds(token) && wasRunningOnCopy));
  }

  private Finding restoreCopy(BooleanSupplier usesCopy) {
    if (copy.token().isPresent() || !usesCopy.getAsBoolean()) {
      return Finding.FINE;
    }
    // Any other token than the one that the agent enrolled with would enrol it anew.
    return usableDeclared()
        .filter(this::isSpent)
        .<Finding>map(used -> Finding.needed(copy.deliver(used, false)))
        .orElse(
            Finding.fine(
                "%s is missing, and the agent's next pod may wait for it: give a new connect token and set the annotation %s."
                    .formatted(copy, Api.REENROL_AT)));
  }

  private boolean enrolled() {
    return credential().filter(this::isFromCopy).isPresent();
  }

  private Optional<Credential> credential() {
    return Credential.read(agent.live, context.redactor())
        .filter(credential -> !credential.givenUp());
  }

  /**
   * A credential rotates by itself, so a changed one counts only if the control plane cannot say.
   */
  private boolean isFromCopy(Credential credential) {
    String token = copy.token().filter(held -> !isSpent(held)).orElse(null);
    String before = copy.replacedCredential().orElse(null);
    if (token == null || before == null) {
      return true;
    }
    return proofs.computeIfAbsent(
        List.of(token, credential.value()),
        _ ->
            switch (ask(token)) {
              case SPENT -> true;
              case UNUSED -> false;
              case EXPIRED -> before.equals(TokenCopy.NO_CREDENTIAL);
              case UNRECOGNISED, NO_ANSWER ->
                  !before.equals(AgentObjects.fingerprint(credential.value()));
            });
  }

  private ControlPlane.TokenState ask(String token) {
    Optional<Unreviewed> limits =
        context
            .unreviewed()
            .filter(found -> token.equals(FieldChange.KNOWN_LATER) || !found.maySendTokenOf(spec));
    if (limits.isPresent()) {
      limits
          .get()
          .hide(
              "Whether the connect token is still good, since no live resource sends it to that control plane.");
      return ControlPlane.TokenState.NO_ANSWER;
    }
    ControlPlane.TokenState state = controlPlane.lookUp(spec.controlPlaneUrl(), token);
    unanswered = state == ControlPlane.TokenState.NO_ANSWER;
    return state;
  }

  private void noteSpent() {
    spent.set(copy.token().map(AgentObjects::fingerprint).or(spent));
  }

  private boolean isSpent(String token) {
    return spent.get().equals(Optional.of(AgentObjects.fingerprint(token)));
  }

  private Optional<String> findWanted() {
    if (enrolled() && !copy.reenrolmentAsked()) {
      return Optional.empty();
    }
    String token =
        usableDeclared().or(() -> copy.token().filter(_ -> !enrolled())).orElseGet(declared);
    String cure =
        " Generate a new one in Coral's console and store it in the Secret that spec.agent.connectTokenSecretRef names.";
    return switch (isSpent(token) ? ControlPlane.TokenState.SPENT : lookUp(token)) {
      case SPENT ->
          throw new Problem(
              Reason.TOKEN_SPENT,
              "The connect token has already been used, and a token works once." + cure);
      case EXPIRED, UNRECOGNISED ->
          throw new Problem(
              Reason.TOKEN_EXPIRED,
              "The connect token has expired, or the control plane does not know it; a token lasts an hour."
                  + cure);
      case UNUSED, NO_ANSWER -> Optional.of(token);
    };
  }

  private ControlPlane.TokenState lookUp(String token) {
    boolean beingRedeemed =
        copy.holds(token)
            && (copy.deliveredAfter(context.now().minus(STORING_TIME))
                || (credential().isPresent() && !enrolled()));
    ControlPlane.TokenState state = ask(token);
    return beingRedeemed && state == ControlPlane.TokenState.SPENT
        ? ControlPlane.TokenState.UNUSED
        : state;
  }

  /** Empty once the user has taken the token or its Secret away, as they may after enrolment. */
  private Optional<String> usableDeclared() {
    return switch (Read.of(declared)) {
      case Read.Found(String token) -> Optional.of(token);
      case Read.Failed(Interruption problem) when !NO_TOKEN.contains(problem.reason()) ->
          throw problem;
      case Read.Failed<String> _, Read.Absent<String> _ -> Optional.empty();
    };
  }

  private String readDeclared() {
    SecretKeyRef ref = spec.connectTokenSecretRef();
    if (ref == null) {
      throw new Problem(
          Reason.TOKEN_REQUIRED,
          "The agent needs a connect token to enrol. Generate one in Coral's console, store it in a Secret under the key token, and name that in spec.agent.connectTokenSecretRef.");
    }
    String namespace = agent.cluster.resource().getMetadata().getNamespace();
    if (context.unreviewed().filter(limits -> limits.brings(ref.name())).isPresent()
        && context.findSecret(namespace, ref.name()).isEmpty()) {
      return FieldChange.KNOWN_LATER;
    }
    StoredSecret secret = context.secret(namespace, ref.name());
    String token = secret.require(requireNonNullElse(ref.key(), "token"));
    if (!token.matches("[!-~]{1,4096}")) {
      throw new Problem(
          Reason.INVALID_SECRET,
          secret
              + " must hold the connect token alone, on one line, with no spaces. Copy it from the console again.");
    }
    return token;
  }
}
