# Syncs the whole sample repository into the management cluster.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: coral-fleet
  namespace: flux-system
spec:
  url: https://git.example.com/platform/fleet.git
  ref: {branch: main}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: coral-fleet
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: coral-fleet}
  path: .
  interval: 10m
  prune: false
  wait: true
  timeout: 15m
  # Flux 2.5 or later. Without these, a new resource counts as ready until it gets its first status.
  healthCheckExprs:
    - apiVersion: coral-operator.io/v1alpha1
      kind: CoralCluster
      # A rollout can take longer than any timeout, so what only waits for its wave counts as done.
      current: &ready status.conditions.exists(c, c.type == 'Ready' && (c.status == 'True' || c.reason == 'WaitingForRollout'))
      failed: &stalled status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    - {apiVersion: coral-operator.io/v1alpha1, kind: CoralAddon, current: *ready, failed: *stalled}
    - {apiVersion: coral-operator.io/v1alpha1, kind: CoralNodePool, current: *ready, failed: *stalled}
    - {apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, current: *ready, failed: *stalled}
    - apiVersion: coral-operator.io/v1alpha1
      kind: CoralRollout
      current: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'False')
      failed: *stalled
