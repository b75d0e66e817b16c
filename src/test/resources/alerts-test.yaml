# For `promtool test rules`: when each alert fires, and when it stays quiet.
rule_files: [../../../deploy/monitoring/alerts.yaml]
tests:
  - name: a missing operator
    interval: 1m
    input_series:
      - {series: 'coral_resources{kind="CoralCluster", state="ready"}', values: 1x5}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="CoralOperatorAbsent"}', value: 1}]

  - name: trouble that passes
    interval: 1m
    input_series:
      - {series: 'coral_resources{kind="CoralCluster", state="ready"}', values: 1x180}
      - {series: 'coral_resource_state{kind="CoralCluster", resource="a", state="stalled", reason="TokenSpent"}', values: 1x10 stale}
      - {series: 'coral_resource_state{kind="CoralCluster", resource="a", state="reconciling", reason="Progressing"}', values: 1x50 stale}
      - {series: 'coral_cloud_calls_total{account="a", service="iam"}', values: 0+100x180}
      - {series: 'coral_cloud_throttles_total{account="a", service="iam"}', values: 0+5x180}
      - {series: 'coral_drift_repairs_total{kind="CoralCluster"}', values: 0+1x20 20x160}
      - {series: 'coral_resource_state{kind="CoralCluster", resource="b", reason="RemovalHeld"}', values: 1 stale}
      - {series: 'coral_clusters_without_shard', values: 1x3 0x177}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[3h])', eval_time: 3h, exp_samples: []}

  - name: trouble that lasts
    interval: 1m
    input_series:
      - {series: 'coral_resources{kind="CoralCluster", state="ready"}', values: 1x180}
      - {series: 'coral_resource_state{kind="CoralCluster", resource="a", state="stalled", reason="TokenSpent"}', values: 1x180}
      - {series: 'coral_resource_state{kind="CoralAddon", resource="a", state="reconciling", reason="Progressing"}', values: 1x180}
      - {series: 'coral_cloud_calls_total{account="a", service="iam"}', values: 0+100x180}
      - {series: 'coral_cloud_throttles_total{account="a", service="iam"}', values: 0+20x180}
      - {series: 'coral_drift_repairs_total{kind="CoralNodePool"}', values: 0+1x180}
      - {series: 'coral_resource_state{kind="CoralAccount", resource="a", state="stalled", reason="TokenSpent"}', values: 1x180}
      - {series: 'coral_resource_state{kind="CoralAddon", resource="b", reason="RemovalHeld"}', values: 1x180}
      - {series: 'coral_clusters_without_shard{pod="eu"}', values: 1x180}
      - {series: 'coral_clusters_without_shard{pod="us"}', values: 1x180}
    promql_expr_test:
      - expr: count by (alertname, kind, account) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="CoralResourcesStalled", kind="CoralCluster"}', value: 1}
          - {labels: '{alertname="CoralResourcesNotSettling", kind="CoralAddon"}', value: 1}
          - {labels: '{alertname="CoralCloudThrottling", account="a"}', value: 1}
          - {labels: '{alertname="CoralDriftKeepsReturning", kind="CoralNodePool"}', value: 1}
          - {labels: '{alertname="CoralResourcesStalled", kind="CoralAccount"}', value: 1}
          - {labels: '{alertname="CoralRemovalHeld", kind="CoralAddon"}', value: 1}
          - {labels: '{alertname="CoralClusterWithoutShard"}', value: 1}

  - name: a rollout that halts after a long soak
    interval: 1m
    input_series:
      - {series: 'coral_resources{kind="CoralCluster", state="ready"}', values: 1x180}
      - {series: 'coral_resource_state{kind="CoralRollout", resource="a", state="reconciling", reason="Progressing"}', values: 1x120 stale}
      - {series: 'coral_rollout_halted{rollout="fleet/fleet"}', values: 0x120 1x10}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2h, exp_samples: []}
      - expr: count by (alertname, rollout) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples: [{labels: '{alertname="CoralRolloutHalted", rollout="fleet/fleet"}', value: 1}]

  - name: a resource whose reason changes while it never settles
    interval: 1m
    input_series:
      - {series: 'coral_resource_state{kind="CoralCluster", resource="fleet/prod", state="reconciling", reason="Progressing"}', values: 1x39 stale}
      - {series: 'coral_resource_state{kind="CoralCluster", resource="fleet/prod", state="reconciling", reason="ClusterUnreachable"}', values: _x40 1x40}
    promql_expr_test:
      - expr: count by (resource, reason) (ALERTS{alertname="CoralResourcesNotSettling", alertstate="firing"})
        eval_time: 70m
        exp_samples: [{labels: '{resource="fleet/prod", reason="ClusterUnreachable"}', value: 1}]
