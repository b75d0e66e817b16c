# A CoralCluster for each cluster that is registered in Argo CD, from the sample repository's base.
#
# A cluster whose Secret has the annotation coral-operator.io/cluster-resource-id is reached through
# its cloud. Any other gets the agent alone, and needs the Secret fleet/NAME-kubeconfig. Each needs
# its connect token in the Secret fleet/NAME-token. The Secret's label env decides its wave.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: coral
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - clusters:
        # Leaves out the cluster that Argo CD runs in, which has no Secret.
        selector:
          matchLabels: {argocd.argoproj.io/secret-type: cluster}
  # A cluster that drops out of Argo CD stays connected to Coral.
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: coral-{{ .nameNormalized }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/platform/fleet.git
        targetRevision: main
        path: base
        kustomize:
          patches:
            - target: {kind: CoralCluster}
              patch: |
                - op: replace
                  path: /metadata/name
                  value: {{ .nameNormalized | quote }}
                - op: add
                  path: /spec/agent/connectTokenSecretRef
                  value: {name: "{{ .nameNormalized }}-token"}
                {{- with index (default (dict) .metadata.labels) "env" }}
                - op: add
                  path: /metadata/labels
                  value: {env: {{ . | quote }}}
                {{- end }}
                {{- with index (default (dict) .metadata.annotations) "coral-operator.io/cluster-resource-id" }}
                - op: add
                  path: /spec/clusterResourceId
                  value: {{ . | quote }}
                {{- else }}
                - op: add
                  path: /spec/kubeconfigSecretRef
                  value: {name: "{{ .nameNormalized }}-kubeconfig"}
                {{- end }}
      # The CoralCluster goes to the management cluster, not to the cluster that it stands for.
      destination:
        server: https://kubernetes.default.svc
        namespace: fleet
      syncPolicy:
        automated: {selfHeal: true, prune: false}
