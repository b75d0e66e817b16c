apiVersion: v1
kind: ConfigMap
metadata:
  name: zoorik-agent-config
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
data:
  controlPlaneUrl: {{ .Values.controlPlaneUrl | quote }}
  clusterName: {{ .Values.clusterName | quote }}
  clusterResourceId: {{ .Values.clusterResourceId | quote }}
  scrapeIntervalSeconds: {{ .Values.scrapeIntervalSeconds | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: zoorik-agent-env
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
data:
  {{- range $key, $value := .Values.agentEnv }}
  {{ $key | quote }}: {{ toString $value | toJson }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: zoorik-agent-release-params
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
data:
  agentRegistry: {{ .Values.image.repository | quote }}
  nodeRegistry: ghcr.io/getzoorik/coral/node-daemon
{{- with .Values.connectToken.value }}
---
apiVersion: v1
kind: Secret
metadata:
  name: zoorik-agent-bootstrap
  namespace: zoorik-agent
  labels: {{- include "labels" $ | nindent 4 }}
stringData:
  bootstrap-token: {{ . | quote }}
{{- end }}
