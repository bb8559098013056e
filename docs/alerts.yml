groups:
  - name: tierhook
    rules:
      - alert: TierhookUnreachable
        expr: up{job="tierhook"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Tierhook or its database does not answer on {{ $labels.instance }}."

      - alert: TierhookNoWorker
        expr: max(tierhook_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No worker is running, so nothing is sent."

      - alert: TierhookTargetDown
        expr: max by (target_key) (tierhook_target_down == 1 and tierhook_target_active == 1)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.target_key }} is down. The health page says why."

      - alert: TierhookBacklogLate
        expr: max by (target_key) (tierhook_behind_seconds > 300 and tierhook_target_down == 0)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.target_key }} is {{ $value | humanizeDuration }} behind."

      - alert: TierhookDeadLetters
        expr: max by (target_key) (tierhook_deliveries{state="dead_letter"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.target_key }} has {{ $value }} dead letters to replay or discard."

      - alert: TierhookWatchMissed
        expr: max by (watch) (tierhook_watch_missed) == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.watch }} has gone quiet."

      - alert: TierhookBackupFailed
        expr: max(tierhook_backup_failed) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The daily backup failed, was skipped or is overdue. The health page says why."

      - alert: TierhookDiskLow
        expr: max(tierhook_disk_low) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Tierhook's disk is nearly full. When it is full, events are refused."

      - alert: TierhookEmergencyStop
        expr: max(tierhook_emergency_stops) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "An emergency stop has been in force for an hour."
