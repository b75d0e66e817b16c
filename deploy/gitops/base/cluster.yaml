# What every cluster has in common. An overlay gives it a name, a wave, an id and a token.
apiVersion: coral-operator.io/v1alpha1
kind: CoralCluster
metadata:
  name: cluster
  namespace: fleet
spec:
  rolloutRef: {name: fleet}
  agent:
    controlPlaneUrl: https://coral.example.com  # from the Coral console
    chart:
      version: 1.0.0  # from the Coral console
