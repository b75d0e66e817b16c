# What Plan mode needs inside a cluster. It reads every kind, since a chart may hold any, and Secrets
# too, in which Helm keeps its releases.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: coral-operator-plan
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list]
  # A wildcard here would also allow nodes/proxy and pods/exec, which run commands.
  - apiGroups: [""]
    resources:
      [namespaces, nodes, pods, secrets, configmaps, serviceaccounts, services, endpoints,
       persistentvolumeclaims, persistentvolumes, resourcequotas, limitranges]
    verbs: [get]
  # Add the groups of any other kinds that your charts hold.
  - apiGroups:
      [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, autoscaling,
       autoscaling.k8s.io, batch, coordination.k8s.io, coral.zoorik.com, elbv2.k8s.aws, karpenter.azure.com,
       karpenter.k8s.aws, karpenter.sh, keda.sh, networking.k8s.io, policy, rbac.authorization.k8s.io,
       scheduling.k8s.io, storage.k8s.io]
    resources: ["*"]
    verbs: [get]
