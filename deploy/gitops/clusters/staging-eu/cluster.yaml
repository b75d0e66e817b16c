apiVersion: coral-operator.io/v1alpha1
kind: CoralCluster
metadata:
  name: staging-eu
  labels: {env: staging}
spec:
  clusterResourceId: arn:aws:eks:eu-west-1:123456789012:cluster/staging-eu
  agent:
    connectTokenSecretRef: {name: staging-eu-token}
