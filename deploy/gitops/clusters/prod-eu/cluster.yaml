apiVersion: coral-operator.io/v1alpha1
kind: CoralCluster
metadata:
  name: prod-eu
  labels: {env: prod}
spec:
  clusterResourceId: arn:aws:eks:eu-west-1:123456789012:cluster/prod-eu
  agent:
    connectTokenSecretRef: {name: prod-eu-token}
    lowerMinimums: false
