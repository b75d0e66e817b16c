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
      containers:
        - name: node
          image: ghcr.io/getzoorik/coral/node:{{ .Chart.Version | replace "+" "_" }}
