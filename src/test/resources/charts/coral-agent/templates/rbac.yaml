apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
rules:
  - apiGroups: ["", apps, autoscaling]
    resources: [nodes, pods, deployments, statefulsets, horizontalpodautoscalers]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zoorik-agent}
subjects:
  - {kind: ServiceAccount, name: zoorik-agent, namespace: zoorik-agent}
{{- range list "zoorik-agent" "kube-system" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: zoorik-agent
  namespace: {{ . }}
  labels: {{- include "labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: zoorik-agent
  namespace: {{ . }}
  labels: {{- include "labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: zoorik-agent}
subjects:
  - {kind: ServiceAccount, name: zoorik-agent, namespace: zoorik-agent}
{{- end }}
