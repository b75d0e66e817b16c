# What the operator does inside a cluster for Coral's agent. Bind it to the operator's principal there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: coral-operator-agent
rules:
  # The objects of the agent's chart, and Helm's record of the release.
  - apiGroups: [""]
    resources: [namespaces, secrets, configmaps, serviceaccounts, services]
    verbs: &keep [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments, daemonsets]
    verbs: *keep
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: *keep
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: *keep
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: *keep
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: *keep
  # The chart gives the agent rights that this role does not hold.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind, escalate]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, patch, delete]

  # Handing back what the agent changed, on a disconnect.
  - apiGroups: [""]
    resources: [nodes]
    verbs: &undo [get, list, patch]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: *undo
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, patch, delete]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: *undo
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: *undo
  - apiGroups: [coral.zoorik.com]
    resources: [recommendations, actionrequests, actionrequests/status]
    verbs: *undo
  - apiGroups: [karpenter.azure.com, karpenter.k8s.aws]
    resources: [aksnodeclasses, ec2nodeclasses]
    verbs: [get, list, patch, delete]

  # Draining Zoorik's Karpenter pools. A pod of any other controller needs a get of that kind too.
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [get, list, patch, delete]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: &look [get, list]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes, replicationcontrollers, events]
    verbs: *look
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: *look
  - apiGroups: [batch]
    resources: [jobs]
    verbs: *look
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: *look
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: *look
