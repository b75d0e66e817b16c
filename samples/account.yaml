# Cloud credentials, and the namespaces that may use them. Store the credentials first:
#
#   kubectl -n coral-system create secret generic aws \
#     --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl -n coral-system create secret generic azure --from-literal=AZURE_CLIENT_SECRET=...
#   kubectl -n coral-system create secret generic oci --from-file=$HOME/.oci
#
# Or write `aws: {}`, `azure: {}` and `oci: {}` to use the operator pod's own identity.
# Keep only the clouds that you use: each is verified.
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
  allowedRoles:
    - "arn:aws:iam::123456789012:role/fargate-pods"
    - "arn:aws:iam::123456789012:role/eks-nodes-*"
  allowedIdentities:
    - "/subscriptions/aaaaaaaa-0000-4000-8000-000000000001/*/userAssignedIdentities/add-on-*"
  tags:
    team: platform
  aws:
    credentialsSecretRef: {namespace: coral-system, name: aws}
  azure:
    tenantId: 11111111-1111-4111-8111-111111111111
    clientId: 22222222-2222-4222-8222-222222222222
    credentialsSecretRef: {namespace: coral-system, name: azure}
  oci:
    credentialsSecretRef: {namespace: coral-system, name: oci}
