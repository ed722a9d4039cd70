# Prometheus alert rules for the metrics of `nictune agent`. List this file under rule_files.
groups:
  - name: nictune
    rules:
      - alert: NictuneDrift
        expr: sum without (device) (nictune_drift) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: {{ $value }} NIC values differ from the desired state"
          next: nictune blame --refresh

      # A change that waits for `confirm` counts too, hence the long wait.
      - alert: NictuneUnfinishedTransaction
        expr: nictune_unfinished_transactions > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: a change waits for recovery, a confirmation or a person"
          next: nictune status

      - alert: NictuneAgentProblems
        expr: nictune_problems > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the agent cannot read or restore something"
          next: journalctl -u nictune

      # node_exporter goes on serving the last file of an agent that has stopped.
      - alert: NictuneAgentSilent
        expr: time() - nictune_last_pass_timestamp_seconds > 1800
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the agent has not looked for 30 minutes"
          next: systemctl status nictune

      - alert: NictuneRebootPending
        expr: max without (device) (nictune_pending_reboot) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }}: the next reboot will change what the NICs run"
          next: nictune status

      # The default threshold of `diagnose`.
      - alert: NictunePortPaused
        expr: nictune_rx_pause_ratio > 0.01
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the fabric keeps pausing {{ $labels.device }}"
          next: nictune diagnose
