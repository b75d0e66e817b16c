package io.coraloperator.kube;

import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.internal.OperationSupport;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A target cluster's API server. Every failure comes out as an {@link Interruption}. */
public final class Target {
  private final ClusterAccess access;
  private final KubernetesClient client;
  private final Supplier<String> advice;

  /** A server that stops answering costs a reconcile one time-out, not one for each step. */
  private volatile @Nullable Interruption silence;

  private final Lazy<String> uid = new Lazy<>(this::readUid);

  Target(ClusterAccess access, KubernetesClient client, Supplier<String> advice) {
    this.access = access;
    this.client = client;
    this.advice = advice;
  }

  public ClusterAccess access() {
    return access;
  }

  /** The UID of the kube-system namespace, which lasts as long as the cluster. */
  public String uid() {
    return uid.get();
  }

  /** Asks the API server whether the operator has a right. An empty namespace stands for all. */
  public void requireRight(String verb, Class<? extends HasMetadata> kind, String namespace) {
    var review =
        new SelfSubjectAccessReviewBuilder()
            .withNewSpec()
            .withNewResourceAttributes()
            .withVerb(verb)
            .withGroup(HasMetadata.getGroup(kind))
            .withResource(HasMetadata.getPlural(kind))
            .withNamespace(namespace)
            .endResourceAttributes()
            .endSpec()
            .build();
    if (!Boolean.TRUE.equals(
        call(api -> api.authorization().v1().selfSubjectAccessReview().create(review))
            .getStatus()
            .getAllowed())) {
      throw denied(
          "it cannot %s %s%s"
              .formatted(
                  verb,
                  HasMetadata.getPlural(kind),
                  namespace.isEmpty() ? "" : " in the namespace " + namespace));
    }
  }

  private String readUid() {
    return new ObjectApi(() -> this)
        .get(Kind.NAMESPACE, "", "kube-system")
        .map(ApiObject::uid)
        .filter(text -> text.matches("[-0-9a-fA-F]{1,64}"))
        .orElseThrow(
            () ->
                new Problem(
                    Reason.CLUSTER_UNREACHABLE,
                    "The server at %s has no namespace kube-system, so it is no Kubernetes API server. Check the address, and its path."
                        .formatted(access)));
  }

  public <T> T call(Function<KubernetesClient, T> request) {
    Interruption known = silence;
    if (known != null) {
      throw known;
    }
    try {
      return request.apply(client);
    } catch (KubernetesClientException e) {
      Interruption problem = explain(e);
      if (e.getCode() <= 0) {
        silence = problem;
      }
      throw problem;
    }
  }

  /** A request whose body the client would turn into JSON. */
  String send(String method, String path, String contentType, String body) {
    return call(
        api -> {
          HttpClient http = api.getHttpClient();
          HttpRequest request =
              http.newHttpRequestBuilder()
                  .uri(access.endpoint() + path)
                  .method(method, contentType, body)
                  .timeout(api.getConfiguration().getRequestTimeout(), TimeUnit.MILLISECONDS)
                  .build();
          try {
            HttpResponse<String> response = http.sendAsync(request, String.class).join();
            if (!response.isSuccessful()) {
              throw new KubernetesClientException(
                  OperationSupport.createStatus(response, api.getKubernetesSerialization()));
            }
            return response.body();
          } catch (CompletionException | CancellationException e) {
            throw new KubernetesClientException("No answer", e);
          }
        });
  }

  /** For a get, which gives null when there is no such object. */
  public <T> Optional<T> find(Function<KubernetesClient, @Nullable T> request) {
    return call(api -> Optional.ofNullable(request.apply(api)));
  }

  public void run(Consumer<KubernetesClient> request) {
    call(
        api -> {
          request.accept(api);
          return true;
        });
  }

  /** The problem for a refusal in the API server's own words, which name the principal. */
  public Problem denied(String refusal) {
    return new Problem(
        Reason.CLUSTER_ACCESS_DENIED,
        "The API server at %s refused the operator: %s. %s"
            .formatted(access, refusal, advice.get()));
  }

  private Interruption explain(KubernetesClientException e) {
    String said =
        e.getStatus() != null && e.getStatus().getMessage() != null
            ? e.getStatus().getMessage()
            : ExceptionUtils.getRootCauseMessage(e);
    if (ExceptionUtils.indexOfType(e, CertificateException.class) >= 0) {
      return new Problem(
          Reason.INVALID_KUBECONFIG,
          "The certificate of %s is not valid under the kubeconfig's CA (%s). Export the kubeconfig again."
              .formatted(access, said));
    }
    if (said.contains("failed calling webhook")) {
      return new StillWaiting("Waiting for an admission webhook in the cluster to answer: " + said);
    }
    // An object that server-side apply cannot type gets a status of 500.
    return switch (said.contains("failed to create typed") ? 422 : e.getCode()) {
      case 403 -> said.contains("is being terminated") ? new StillWaiting(said) : denied(said);
      case 401 -> denied("its credentials are not accepted, or have expired");
      case 404, 409 ->
          new StillWaiting(
              "An object changed during the reconcile (%s); looking again.".formatted(said));
      case 400, 405, 413, 415, 422 ->
          new Problem(
              Reason.CLUSTER_REJECTED,
              "The API server at %s rejected a change: %s".formatted(access, said));
      default ->
          new Problem(
              Reason.CLUSTER_UNREACHABLE,
              "The API server at %s did not serve the operator (%s). Check that the cluster is up and that its network admits the management cluster."
                  .formatted(access, said));
    };
  }
}
