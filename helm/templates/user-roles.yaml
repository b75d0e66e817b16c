apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "coral-operator.name" . }}-view
  labels:
    {{- include "coral-operator.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [coral-operator.io]
    resources: [coralaccounts, coralclusters, coraladdons, coralnodepools, coralrollouts]
    verbs: [get, list, watch]
---
# Leaves out CoralAccount, which decides what a namespace may reach.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "coral-operator.name" . }}-edit
  labels:
    {{- include "coral-operator.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    {{- end }}
rules:
  - apiGroups: [coral-operator.io]
    resources: {{ include "coral-operator.namespacedKinds" . }}
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [coral-operator.io]
    resources: [coralplans]
    verbs: [get, list, create, delete]
---
# All that kubectl coral plan needs. Bind it in a namespace, to CI. Without list, one plan cannot find another.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "coral-operator.name" . }}-plan
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
rules:
  - apiGroups: [coral-operator.io]
    resources: [coralplans]
    verbs: [create, get, delete]
