{{- define "coral-operator.selector" -}}
app.kubernetes.io/name: coral-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "coral-operator.labels" -}}
{{ include "coral-operator.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "coral-operator.image" -}}
{{- with .Values.image }}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "coral-operator.namespacedKinds" -}}
[coralclusters, coraladdons, coralnodepools, coralrollouts]
{{- end }}

{{- define "coral-operator.name" -}}
coral-operator{{ with .Values.shard.name }}-{{ . }}{{ end }}
{{- end }}

{{- /* Empty for all. The operator's own namespace holds the accounts' Secrets. */}}
{{- define "coral-operator.namespaces" -}}
{{ with .Values.watchNamespaces }}{{ append . $.Release.Namespace | uniq | join "," }}{{ end }}
{{- end }}

{{- define "coral-operator.namespacedRules" -}}
- apiGroups: [coral-operator.io]
  resources: [coralplans]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [coral-operator.io]
  resources: [coralplans/status]
  verbs: [patch]
# The record of the namespace's last removals. A create cannot be limited by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [coral-operator-removals]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [secrets, configmaps]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}
