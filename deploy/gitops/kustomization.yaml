apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - accounts
  - rollout
  - clusters/staging-eu
  - clusters/prod-eu
  - clusters/prod-us
# Also covers whatever a cluster's folder adds to the base.
components: [no-prune]
