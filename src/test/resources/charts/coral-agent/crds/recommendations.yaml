apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: recommendations.coral.zoorik.com
spec:
  group: coral.zoorik.com
  scope: Namespaced
  names: {kind: Recommendation, plural: recommendations, singular: recommendation}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
