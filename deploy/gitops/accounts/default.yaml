apiVersion: v1
kind: Namespace
metadata:
  name: fleet
---
apiVersion: coral-operator.io/v1alpha1
kind: CoralAccount
metadata:
  name: default
spec:
  allowedNamespaces: [fleet]
  # The operator pod's own identity, so that git holds no credentials. Keep only the clouds in which
  # it has one: each is verified.
  aws: {}
  azure: {}
