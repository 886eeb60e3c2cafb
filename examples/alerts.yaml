# Example alert rules for Prometheus. Scrape every process, standbys too. docs/monitoring.md has the
# metrics.
groups:
  - name: weir
    rules:
      - alert: WeirIsDown
        expr: absent(weir_build_info)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Weir process answers.
      - alert: WeirShardHasNoOwner
        expr: max by (shard) (weir_owner) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Nothing schedules shard {{ $labels.shard }}."
          description: Its processes are restoring, or cannot reach Kafka. Their logs say which.
      - alert: WeirIsStalled
        expr: time() - weir_loop_timestamp_seconds > 60 and weir_owner == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The owner of shard {{ $labels.shard }} is waiting, most likely for Kafka."
      - alert: WeirIsBehind
        expr: weir_input_caught_up == 0 and ignoring (input) weir_owner == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} is behind on its {{ $labels.input }}."
          description: Until it has caught up, nothing times out or turns stale.
      - alert: WeirChangesHandsOften
        expr: max by (shard) (weir_epoch) - max by (shard) (weir_epoch offset 15m) > 3
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} has been taken over {{ $value }} times in 15 minutes."
      - alert: WeirRejectsInput
        expr: sum by (shard) (rate(weir_rejected_records_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A producer keeps sending shard {{ $labels.shard }} what it cannot use."
          description: weir get decisions --kind reject
      - alert: WeirLinksAreInTrouble
        expr: weir_links{condition=~"CONGESTED|DOWN|STALE"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} links of shard {{ $labels.shard }} are {{ $labels.condition }}."
          description: "weir get links --state {{ $labels.condition }}"
      - alert: WeirNodesAreSilent
        expr: weir_nodes{state=~"SUSPECT|LOST"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes of shard {{ $labels.shard }} are {{ $labels.state }}."
          description: "weir get nodes --state {{ $labels.state }}"
      - alert: WeirJobWaitsLong
        expr: time() - weir_oldest_wait_timestamp_seconds > 4 * 3600
        labels: {severity: info}
        annotations:
          summary: "A job of shard {{ $labels.shard }} has waited for {{ $value | humanizeDuration }}."
          description: weir get jobs --state waiting
      - alert: WeirMigrationsAbort
        expr: sum by (shard) (increase(weir_migration_steps_total{step="ABORT"}[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "Migrations keep aborting in shard {{ $labels.shard }}."
          description: weir get migrations --state aborted
      - alert: WeirLeaseHasNoNodes
        # A lease that overlaps another may govern for only part of the week.
        expr: >-
          sum by (shard, lease) (max_over_time(weir_lease_nodes[8d])) == 0
          and on (shard, lease) weir_lease_nodes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Lease {{ $labels.lease }} of shard {{ $labels.shard }} governs no node."
          description: If its cluster is misspelt, the real one is open to all batch work.
      - alert: WeirCannotReachKubernetes
        expr: weir_kubernetes_unreachable == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No pod is scheduled in cluster {{ $labels.cluster }}."
          description: Weir's log says what it cannot read there.
