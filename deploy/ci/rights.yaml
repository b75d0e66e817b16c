# All that a pipeline needs to run kubectl coral plan. Apply it in each namespace that has manifests.
apiVersion: v1
kind: ServiceAccount
metadata: {name: ci, namespace: fleet}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ci-plan, namespace: fleet}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: coral-operator-plan}
subjects:
  - {kind: ServiceAccount, name: ci, namespace: fleet}
