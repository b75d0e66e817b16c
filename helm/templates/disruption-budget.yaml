{{- /* A budget over one replica would either allow everything or stop every drain. */ -}}
{{- if gt (int .Values.replicaCount) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "coral-operator.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "coral-operator.selector" . | nindent 6 }}
{{- end }}
