{{- /* Templates, since Helm never upgrades a crds folder. Deleting a CRD deletes every resource of its kind. */ -}}
{{- if .Values.crds.install }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- range $path, $_ := .Files.Glob "definitions/*.{yaml,yml}" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if $crd.spec }}
---
{{ mergeOverwrite $crd (dict "metadata" (dict "annotations" $keep)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
