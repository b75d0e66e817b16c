apiVersion: v1
kind: ServiceAccount
metadata:
  name: zoorik-agent
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
