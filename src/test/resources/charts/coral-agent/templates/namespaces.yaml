apiVersion: v1
kind: Namespace
metadata:
  name: zoorik-agent
  labels:
    {{- include "labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: {{ ternary "privileged" "restricted" .Values.webhook.hostNetwork }}
