# Any Helm chart can be an add-on, on any cloud. This one runs with a managed identity that exists
# already: the operator adds its federated credential, and labels and annotates what the chart makes.
apiVersion: coral-operator.io/v1alpha1
kind: CoralAddon
metadata:
  name: aks-prod-external-dns
  namespace: fleet
spec:
  clusterRef: {name: aks-prod}
  helm: {}
  chart:
    repository: https://kubernetes-sigs.github.io/external-dns
    name: external-dns
    version: 1.21.1
  role:  # the account's allowedIdentities must match it
    managedIdentity: /subscriptions/aaaaaaaa-0000-4000-8000-000000000001/resourceGroups/prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/add-on-dns
  values:
    serviceAccount: {name: external-dns}
    provider: {name: azure}
    domainFilters: [example.com]
    secretConfiguration:
      enabled: true
      mountPath: /etc/kubernetes
      data:
        azure.json: |
          {"subscriptionId": "aaaaaaaa-0000-4000-8000-000000000001", "resourceGroup": "prod", "useWorkloadIdentityExtension": true}
