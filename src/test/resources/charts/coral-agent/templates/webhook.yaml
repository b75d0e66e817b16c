{{- $port := ternary 10263 8443 .Values.webhook.hostNetwork }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: zoorik-agent-webhook
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: zoorik-agent-webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zoorik-agent-webhook}
    spec:
      hostNetwork: {{ .Values.webhook.hostNetwork }}
      securityContext: {{- include "podSecurity" . | nindent 8 }}
      containers:
        - name: webhook
          image: {{ include "image" . | quote }}
          ports:
            - {name: https, containerPort: {{ $port }}}
          resources: {{- toYaml .Values.webhook.resources | nindent 12 }}
          securityContext: {{- include "containerSecurity" . | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: zoorik-agent-webhook
  namespace: zoorik-agent
  labels: {{- include "labels" . | nindent 4 }}
spec:
  selector: {app.kubernetes.io/name: zoorik-agent-webhook}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zoorik-agent-webhook
  labels: {{- include "labels" . | nindent 4 }}
webhooks:
  {{- range $name, $rule := dict "pods" (list "" "pods") "probe" (list "" "configmaps") "workloads" (list "apps" "deployments") }}
  - name: {{ $name }}.webhook.coral.zoorik.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      service: {namespace: zoorik-agent, name: zoorik-agent-webhook, path: /{{ $name }}}
    {{- if eq $name "pods" }}
    # Matches nothing until the agent switches the webhook on.
    objectSelector:
      matchLabels: {coral.zoorik.com/webhook-off: "true"}
    {{- else if eq $name "probe" }}
    objectSelector:
      matchLabels: {coral.zoorik.com/webhook-probe: "true"}
    {{- end }}
    rules:
      - apiGroups: [{{ first $rule | quote }}]
        apiVersions: [v1]
        resources: [{{ last $rule }}]
        operations: [CREATE]
  {{- end }}
