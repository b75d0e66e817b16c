image:
  # Your build of the operator's image.
  repository: coral-operator
  # Defaults to the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads; any others stand by. Several keep to different nodes and zones where they can,
# and get a PodDisruptionBudget.
replicaCount: 1

# The namespaces whose resources the operator runs; empty for all. With a list, it may read Secrets
# only there and in its own namespace.
watchNamespaces: []

# Splits a fleet between several releases by the labels of its CoralClusters. Add-ons and pools
# follow their cluster. Set crds.install in one release only.
shard:
  # Added to the names of this release's objects and of its lease.
  name: ""
  # A label selector, such as "region in (eu)". No cluster may match those of two releases.
  selector: ""

# Objects for the Prometheus Operator.
monitoring:
  podMonitor: false
  rules: false
  # The labels that your Prometheus selects them by.
  labels: {}

crds:
  # The CRDs upgrade with the release, and stay when it is uninstalled.
  install: true

rbac:
  # Adds the operator's kinds to the cluster's view, edit and admin roles.
  aggregate: true

# The operator's own cloud identity, which a CoralAccount with `aws: {}` or `azure: {}` uses.
#   IRSA:   serviceAccount.annotations."eks.amazonaws.com/role-arn"
#   Azure:  serviceAccount.annotations."azure.workload.identity/client-id",
#           and podLabels."azure.workload.identity/use": "true"
serviceAccount:
  annotations: {}
podLabels: {}
podAnnotations: {}

# A ConfigMap with PEM certificates to trust beside the system's roots, for cloud APIs, chart
# repositories and the control plane.
privateCa:
  configMap: ""
  key: ca.crt

# The egress proxy for clouds, API servers, chart repositories and the control plane.
proxy:
  # Such as http://proxy.example.com:3128.
  url: ""
  # Hosts, domains and address ranges to reach directly. The management cluster always is.
  noProxy: []
  # A Secret in this namespace with the keys username and password.
  credentialsSecret: ""

# The heap stays well below the memory limit, which helm's processes share.
jvmFlags: >-
  -XX:+UseSerialGC -XX:+UseCompactObjectHeaders -XX:TieredStopAtLevel=1
  -XX:CompileThresholdScaling=0.4 -XX:MetaspaceSize=128m
  -Xms48m -XX:NewSize=24m -XX:MaxNewSize=40m -XX:NewRatio=1 -XX:MaxRAMPercentage=40
  -XX:MinHeapFreeRatio=20 -XX:MaxHeapFreeRatio=40 -XX:TrimNativeHeapInterval=5000
  -XX:+ExitOnOutOfMemoryError
resources:
  requests: {cpu: 100m, memory: 384Mi}
  limits: {memory: 1Gi}

# More environment variables, as in a container's `env`.
env: []

# More volumes and their mounts, as in a pod.
extraVolumes: []
extraVolumeMounts: []

# Limits the operator's traffic to DNS, its probes and what is listed here.
networkPolicy:
  enabled: false
  # Who may read the metrics, as a NetworkPolicy's `from`. Empty admits any pod.
  metricsFrom: []
  # Where it may call, as a NetworkPolicy's `egress`. That must include the management cluster's API
  # server. The default is HTTPS to anywhere, and EKS's Pod Identity agent. Add any proxy's port,
  # and the address of any other source of the pod's identity, such as OCI's instance metadata.
  egress:
    - ports: [{port: 443}, {port: 6443}]
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}]
      ports: [{port: 80}]

# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Takes the place of the default spread of replicas.
topologySpreadConstraints: []
