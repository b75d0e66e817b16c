nameReference:
  - kind: CoralCluster
    fieldSpecs:
      - {kind: CoralAddon, path: spec/clusterRef/name}
      - {kind: CoralNodePool, path: spec/clusterRef/name}
  - kind: CoralAccount
    fieldSpecs:
      - {kind: CoralCluster, path: spec/accountRef/name}
  - kind: CoralRollout
    fieldSpecs:
      - {kind: CoralCluster, path: spec/rolloutRef/name}
  - kind: ConfigMap
    fieldSpecs:
      - {kind: CoralCluster, path: spec/agent/valuesFrom/name}
      - {kind: CoralAddon, path: spec/valuesFrom/name}
  - kind: Secret
    fieldSpecs:
      - {kind: CoralCluster, path: spec/agent/valuesFrom/name}
      - {kind: CoralAddon, path: spec/valuesFrom/name}
      - {kind: CoralCluster, path: spec/kubeconfigSecretRef/name}
      - {kind: CoralCluster, path: spec/agent/connectTokenSecretRef/name}
      - {kind: CoralCluster, path: spec/agent/chart/pullSecretRef/name}
      - {kind: CoralAddon, path: spec/chart/pullSecretRef/name}
      - {kind: CoralAccount, path: spec/apiServerProxySecretRef/name}
      - {kind: CoralAccount, path: spec/aws/credentialsSecretRef/name}
      - {kind: CoralAccount, path: spec/azure/credentialsSecretRef/name}
      - {kind: CoralAccount, path: spec/oci/credentialsSecretRef/name}
