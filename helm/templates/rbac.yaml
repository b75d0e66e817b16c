apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "coral-operator.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "coral-operator.name" . }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
rules:
  - apiGroups: [coral-operator.io]
    resources: [coralaccounts, coralclusters, coraladdons, coralnodepools, coralrollouts]
    verbs: [get, list, watch]
  # For finalizers and annotations. A namespace that is being deleted loses its Roles first.
  - apiGroups: [coral-operator.io]
    resources: [coralaccounts, coralclusters, coraladdons, coralnodepools]
    verbs: [patch]
  - apiGroups: [coral-operator.io]
    resources: [coralaccounts/status, coralclusters/status, coraladdons/status, coralnodepools/status, coralrollouts/status]
    verbs: [patch]
  # To tell a removal from the deletion of a whole namespace or CRD.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - coralaccounts.coral-operator.io
      - coralclusters.coral-operator.io
      - coraladdons.coral-operator.io
      - coralnodepools.coral-operator.io
    verbs: [get, list, watch]
  {{- if .Values.shard.selector }}
  # The other shards' Leases say what they select, wherever they are installed.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  {{- end }}
  {{- if not .Values.watchNamespaces }}
  {{- include "coral-operator.namespacedRules" . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "coral-operator.name" . }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "coral-operator.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "coral-operator.name" . }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "coral-operator.name" . }}-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "coral-operator.name" . }}-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "coral-operator.name" . }}-leader-election}
subjects:
  - {kind: ServiceAccount, name: {{ include "coral-operator.name" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- range $namespace := include "coral-operator.namespaces" . | splitList "," | compact }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "coral-operator.name" $ }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "coral-operator.labels" $ | nindent 4 }}
rules: {{- include "coral-operator.namespacedRules" $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "coral-operator.name" $ }}
  namespace: {{ $namespace | quote }}
  labels: {{- include "coral-operator.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "coral-operator.name" $ }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "coral-operator.name" $ }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- if .Values.watchNamespaces }}
---
# A CoralAccount has no namespace, so Kubernetes keeps its events in this one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "coral-operator.name" . }}-account-events
  namespace: default
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "coral-operator.name" . }}-account-events
  namespace: default
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "coral-operator.name" . }}-account-events}
subjects:
  - {kind: ServiceAccount, name: {{ include "coral-operator.name" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
