# Has references follow the names that namePrefix, nameSuffix and the generators give.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations: [names.yaml]
