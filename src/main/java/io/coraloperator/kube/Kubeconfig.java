package io.coraloperator.kube;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.StoredSecret;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a stored kubeconfig says, read as data: no command is run and no file is opened. */
public sealed interface Kubeconfig {
  URI server();

  /** It holds its own credentials. */
  record Inline(ClusterAccess access) implements Kubeconfig {
    @Override
    public URI server() {
      return access.server();
    }
  }

  /** It would ask a cloud's CLI for a token. {@code service} is EKS, AKS or OKE. */
  record CloudLogin(URI server, String service) implements Kubeconfig {}

  /** Reads the layouts of Cluster API, Crossplane, Flux and Argo CD, and a Secret with one key. */
  static Kubeconfig from(StoredSecret secret, @Nullable String key, Redactor redactor) {
    Set<String> keys = secret.keys();
    var reader = new KubeconfigReader(secret.toString(), redactor);
    if (keys.containsAll(Set.of("server", "config")) && (key == null || key.equals("config"))) {
      return reader.argoCluster(secret.document("server"), secret.document("config"));
    }
    String found =
        Optional.ofNullable(key)
            .or(
                () ->
                    Stream.of("kubeconfig", "value", "value.yaml", "config")
                        .filter(keys::contains)
                        .findFirst())
            .or(() -> keys.stream().filter(_ -> keys.size() == 1).findFirst())
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_SECRET,
                        "%s has none of the keys kubeconfig, value, value.yaml or config; its keys are %s. Set kubeconfigSecretRef.key."
                            .formatted(secret, keys)));
    return reader.kubeconfig(secret.document(found));
  }

  /** Reads a kubeconfig that came from {@code source}, which errors name. */
  static Kubeconfig parse(String text, String source, Redactor redactor) {
    return new KubeconfigReader(source, redactor).kubeconfig(text);
  }
}
