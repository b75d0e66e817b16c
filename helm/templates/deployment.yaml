apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "coral-operator.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "coral-operator.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "coral-operator.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "coral-operator.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # A pod gets its cloud identity when it is created, so a new identity needs a new pod.
        checksum/service-account: {{ toJson .Values.serviceAccount.annotations | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "coral-operator.name" . }}
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (gt (int .Values.replicaCount) 1) (not .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "coral-operator.selector" $ | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "coral-operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - {name: JAVA_TOOL_OPTIONS, value: {{ .Values.jvmFlags | quote }}}
            - {name: CORAL_LEADER_ELECTION, value: "true"}
            - {name: CORAL_LEASE_NAMESPACE, value: {{ .Release.Namespace | quote }}}
            - {name: CORAL_LEASE_NAME, value: {{ include "coral-operator.name" . }}}
            {{- with include "coral-operator.namespaces" . }}
            - {name: CORAL_NAMESPACES, value: {{ . | quote }}}
            {{- end }}
            {{- with .Values.shard.selector }}
            - {name: CORAL_SHARD_SELECTOR, value: {{ . | quote }}}
            {{- end }}
            {{- if .Values.privateCa.configMap }}
            - {name: CORAL_CA_FILE, value: /etc/coral-operator/ca/ca.pem}
            {{- end }}
            {{- with .Values.proxy.url }}
            - {name: HTTPS_PROXY, value: {{ . | quote }}}
            {{- end }}
            {{- with .Values.proxy.noProxy }}
            - {name: NO_PROXY, value: {{ join "," . | quote }}}
            {{- end }}
            {{- with .Values.proxy.credentialsSecret }}
            - {name: CORAL_PROXY_USERNAME, valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: username}}}
            - {name: CORAL_PROXY_PASSWORD, valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: password}}}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.privateCa.configMap }}
            - {name: ca, mountPath: /etc/coral-operator/ca, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        {{- with .Values.privateCa.configMap }}
        - name: ca
          configMap:
            name: {{ . | quote }}
            items:
              - {key: {{ $.Values.privateCa.key | quote }}, path: ca.pem}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
