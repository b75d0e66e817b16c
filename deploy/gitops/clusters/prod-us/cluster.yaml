# A new cluster starts in Plan mode: read status.plan, then remove the line.
apiVersion: coral-operator.io/v1alpha1
kind: CoralCluster
metadata:
  name: prod-us
  labels: {env: prod}
spec:
  mode: Plan
  clusterResourceId: /subscriptions/aaaaaaaa-0000-4000-8000-000000000001/resourceGroups/prod/providers/Microsoft.ContainerService/managedClusters/prod-us
  agent:
    connectTokenSecretRef: {name: prod-us-token}
