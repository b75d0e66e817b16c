package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicy;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicyBinding;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.autoscaling.v2.HorizontalPodAutoscaler;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import java.net.URLEncoder;

/** A kind of object, and where an API server serves it. */
public record Kind(String apiVersion, String name, String plural, boolean namespaced) {
  public static final Kind NAMESPACE = of(Namespace.class);
  public static final Kind NODE = of(Node.class);
  public static final Kind EVENT = of(Event.class);
  public static final Kind POD = of(Pod.class);
  public static final Kind CONFIG_MAP = of(ConfigMap.class);
  public static final Kind DEPLOYMENT = of(Deployment.class);
  public static final Kind STATEFUL_SET = of(StatefulSet.class);
  public static final Kind HPA = of(HorizontalPodAutoscaler.class);
  public static final Kind ROLE = of(Role.class);
  public static final Kind ROLE_BINDING = of(RoleBinding.class);
  public static final Kind CLUSTER_ROLE = of(ClusterRole.class);
  public static final Kind CLUSTER_ROLE_BINDING = of(ClusterRoleBinding.class);
  public static final Kind WEBHOOK = of(MutatingWebhookConfiguration.class);
  public static final Kind POLICY = of(ValidatingAdmissionPolicy.class);
  public static final Kind POLICY_BINDING = of(ValidatingAdmissionPolicyBinding.class);
  public static final Kind CRD = of(CustomResourceDefinition.class);

  public static Kind of(Class<?> model) {
    return new Kind(
        HasMetadata.getApiVersion(model),
        HasMetadata.getKind(model),
        HasMetadata.getPlural(model),
        Namespaced.class.isAssignableFrom(model));
  }

  /** Where the kinds of an API version are listed. */
  static String root(String apiVersion) {
    return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
  }

  /** The collection in one namespace, or with an empty one, in all. */
  String path(String namespace) {
    String scope = namespace.isEmpty() ? "" : "/namespaces/" + encode(namespace);
    return root(apiVersion) + scope + "/" + plural;
  }

  String path(String namespace, String object) {
    return path(namespace) + "/" + encode(object);
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
