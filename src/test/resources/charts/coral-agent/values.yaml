controlPlaneUrl: ""
connectToken:
  value: ""
  existingSecret: ""
clusterName: ""
clusterResourceId: ""
scrapeIntervalSeconds: 30
image:
  repository: ghcr.io/getzoorik/coral/agent
  tag: ""
  digest: ""
serviceAccount:
  annotations: {}
agentEnv: {}
agent:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 512Mi}
webhook:
  hostNetwork: false
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 384Mi}
openshift: false

# Only in the stand-in: rendering fails with an error that quotes this value.
failWith: ""
