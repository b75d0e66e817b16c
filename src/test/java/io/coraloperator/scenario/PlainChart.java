package io.coraloperator.scenario;

import io.coraloperator.sandbox.Sandbox;
import java.util.Map;

/**
 * A chart that knows nothing of clouds: one service account, with a Deployment and a CronJob under
 * it.
 */
final class PlainChart {
  private static final Map<String, String> FILES =
      Map.of(
          "templates/all.yaml",
          """
    {apiVersion: v1, kind: ServiceAccount, metadata: {name: {{ .Release.Name }}, annotations: {{ toJson .Values.annotations }} }}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: {{ .Release.Name }} }
    spec:
      selector: {matchLabels: {app.kubernetes.io/instance: {{ .Release.Name }} }}
      template:
        metadata: {labels: {app.kubernetes.io/instance: {{ .Release.Name }} }}
        spec: {serviceAccountName: {{ .Release.Name }}, containers: [{name: main, image: '{{ .Values.image | default "app:1" }}'}]}
    ---
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: {{ .Release.Name }} }
    spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {serviceAccountName: {{ .Release.Name }}, restartPolicy: Never, containers: [{name: main, image: job}]}}}}}
    """);

  private PlainChart() {}

  /** The fields of a CoralAddon that installs it as the release app, in kube-system. */
  static String spec(Sandbox sandbox) {
    var repository =
        sandbox.registry().newRepository().add(sandbox.registry().pack("app", "1.0.0", FILES));
    return "helm: {}, chart: {repository: '%s', name: app, version: 1.0.0}"
        .formatted(repository.ociUrl());
  }
}
