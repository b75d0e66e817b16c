apiVersion: v1
kind: Namespace
metadata:
  name: zoorik-node
  labels:
    {{- include "labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: zoorik-node
  namespace: zoorik-node
  labels: {{- include "labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: zoorik-node}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zoorik-node}
    spec:
      hostPID: true
      containers:
        - name: node
          image: ghcr.io/getzoorik/coral/node-daemon:{{ .Chart.Version | replace "+" "_" }}
          securityContext: {privileged: true}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: zoorik-node-test
  namespace: zoorik-node
  labels: {{- include "labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: zoorik-node-test}
  policyTypes: [Ingress, Egress]
