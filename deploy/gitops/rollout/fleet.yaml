# An edit of the base reaches staging first, and production once staging has run it for an hour.
apiVersion: coral-operator.io/v1alpha1
kind: CoralRollout
metadata:
  name: fleet
  namespace: fleet
spec:
  waves:  # a cluster is in the first that matches, and the others form a last wave
    - name: staging
      selector:
        matchLabels: {env: staging}
      soak: 1h
    - name: prod
      selector:
        matchLabels: {env: prod}
      maxConcurrent: 25%
