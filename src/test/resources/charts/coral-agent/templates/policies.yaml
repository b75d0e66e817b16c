{{- range list "zoorik-agent-release" "zoorik-agent-release-images" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ . }}
  labels: {{- include "labels" $ | nindent 4 }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [UPDATE]}
  matchConditions:
    - name: by-the-agent
      expression: request.userInfo.username == "system:serviceaccount:zoorik-agent:zoorik-agent"
  validations:
    - expression: object.spec.template.spec.containers.all(it, it.image.startsWith(params.data.nodeRegistry))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  labels: {{- include "labels" $ | nindent 4 }}
spec:
  policyName: {{ . }}
  paramRef: {namespace: zoorik-agent, name: zoorik-agent-release-params, parameterNotFoundAction: Allow}
  validationActions: [Deny]
{{- end }}
