rule_files: [../../packaging/examples/alerts.yml]
evaluation_interval: 5m
tests:
  # gpu01 has every trouble from the start; gpu02 has each for ten minutes only.
  - interval: 5m
    input_series:
      - {series: 'nictune_drift{instance="gpu01",device="mlx5_0"}', values: 1+0x12}
      - {series: 'nictune_drift{instance="gpu01",device="mlx5_3"}', values: 2+0x12}
      - {series: 'nictune_drift{instance="gpu02",device="mlx5_0"}', values: 0+0x5 1 1 0}
      - {series: 'nictune_unfinished_transactions{instance="gpu01"}', values: 1+0x12}
      - {series: 'nictune_unfinished_transactions{instance="gpu02"}', values: 0+0x5 1 1 0}
      - {series: 'nictune_problems{instance="gpu01"}', values: 1+0x12}
      - {series: 'nictune_problems{instance="gpu02"}', values: 0+0x5 1 1 0}
      - {series: 'nictune_rx_pause_ratio{instance="gpu01",device="mlx5_3"}', values: 0.1+0x12}
      - {series: 'nictune_rx_pause_ratio{instance="gpu02",device="mlx5_3"}', values: 0+0x5 0.1 0.1 0}
      - {series: 'nictune_last_pass_timestamp_seconds{instance="gpu01"}', values: 0+0x12}
      - {series: 'nictune_last_pass_timestamp_seconds{instance="gpu02"}', values: 0+300x12}
      - {series: 'nictune_pending_reboot{instance="gpu01",device="mlx5_0"}', values: 1+0x300}
      - {series: 'nictune_pending_reboot{instance="gpu02",device="mlx5_0"}', values: 0+0x5 1 1 0+0x292}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="NictuneDrift",instance="gpu01"}', value: 1}
          - {labels: '{alertname="NictuneUnfinishedTransaction",instance="gpu01"}', value: 1}
          - {labels: '{alertname="NictuneAgentProblems",instance="gpu01"}', value: 1}
          - {labels: '{alertname="NictuneAgentSilent",instance="gpu01"}', value: 1}
          - {labels: '{alertname="NictunePortPaused",instance="gpu01"}', value: 1}
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 1d
        exp_samples:
          - {labels: '{alertname="NictuneRebootPending",instance="gpu01"}', value: 1}
    alert_rule_test:
      - alertname: NictuneDrift
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: gpu01, severity: warning}
            exp_annotations:
              summary: "gpu01: 3 NIC values differ from the desired state"
              next: nictune blame --refresh
