# Prometheus alert rules. The chart installs them as a PrometheusRule with monitoring.rules=true.
groups:
  - name: coral-operator
    rules:
      - alert: CoralOperatorAbsent
        expr: absent(coral_resources)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Prometheus gets no metrics from coral-operator.
          description: Running agents carry on, but nothing is applied or repaired. Check the operator's pods and their scrape.
      - alert: CoralRemovalHeld
        expr: max by (kind, resource) (coral_resource_state{reason=~"RemovalHeld|UnfitSuccessor"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The removal of {{ $labels.kind }} {{ $labels.resource }} is held."
          description: It looks like an accident, and nothing has been removed. `kubectl get coral -A -o wide` says what is at stake and gives the ways out.
      - alert: CoralRolloutHalted
        expr: max by (rollout) (coral_rollout_halted) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The rollout {{ $labels.rollout }} has halted."
          description: A change has failed, and no further cluster takes it. `kubectl get coralrollouts -A -o wide` names the cluster, the cause and the cure.
      - alert: CoralClusterWithoutShard
        expr: max(coral_clusters_without_shard) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No running shard selects {{ $value }} of the CoralClusters."
          description: Nothing is applied or repaired there. `kubectl get coralclusters -A --show-labels` lists them with the reason NoShard.
      - alert: CoralResourcesStalled
        expr: max by (kind, resource, reason) (coral_resource_state{state="stalled"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource }} is stalled: {{ $labels.reason }}."
          description: It needs a person. `kubectl get coral -A -o wide` gives the cause and the cure.
      - alert: CoralResourcesNotSettling
        # In place of `for`, whose hour would start again with each new reason.
        expr: >-
          max by (kind, resource, reason) (coral_resource_state{state="reconciling", kind!="CoralRollout"})
          and on (kind, resource)
          count_over_time((max by (kind, resource) (coral_resource_state{state="reconciling"}))[1h:1m]) >= 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource }} has been reconciling for an hour: {{ $labels.reason }}."
          description: A cluster or a cloud may be out of reach. `kubectl get coral -A -o wide` says what it waits for.
      - alert: CoralCloudThrottling
        expr: >-
          sum by (account, service) (rate(coral_cloud_throttles_total[15m]))
          / sum by (account, service) (rate(coral_cloud_calls_total[15m])) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} throttles over a tenth of the calls of CoralAccount {{ $labels.account }}."
          description: Lengthen spec.interval on the account's resources, or find what else uses its quota.
      - alert: CoralDriftKeepsReturning
        expr: sum by (kind) (increase(coral_drift_repairs_total[30m])) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The operator has repaired resources of kind {{ $labels.kind }} in every half hour for two hours.
          description: Another tool may manage the same objects. `kubectl get events -A --field-selector reason=DriftRepaired` names them.
