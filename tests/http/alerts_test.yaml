# For `promtool test rules`: shard "well" raises nothing, and shard "ill" all that a shard can.
rule_files: [../../examples/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'weir_build_info{instance="a"}', values: 1+0x300}
      - {series: 'weir_owner{shard="well",instance="a"}', values: 1+0x300}
      - {series: 'weir_owner{shard="well",instance="b"}', values: 0+0x300}
      - {series: 'weir_loop_timestamp_seconds{shard="well",instance="a"}', values: 0+60x300}
      - {series: 'weir_loop_timestamp_seconds{shard="well",instance="b"}', values: 0+0x300}
      - {series: 'weir_input_caught_up{shard="well",instance="a",input="events"}', values: 1+0x300}
      - {series: 'weir_input_caught_up{shard="well",instance="b",input="events"}', values: 0+0x300}
      - {series: 'weir_epoch{shard="well",instance="a"}', values: 9+0x300}
      - {series: 'weir_links{shard="well",condition="OK"}', values: 5+0x300}
      - {series: 'weir_nodes{shard="well",state="READY"}', values: 5+0x300}
      - {series: 'weir_lease_nodes{shard="well",lease="a",state="OPEN"}', values: 5+0x300}
      - {series: 'weir_lease_nodes{shard="well",lease="a",state="STALE"}', values: 0+0x300}
      - {series: 'weir_oldest_wait_timestamp_seconds{shard="well"}', values: 0+60x300}
      - {series: 'weir_kubernetes_unreachable{shard="well",cluster="a"}', values: 0+0x300}

      - {series: 'weir_owner{shard="ill",instance="a"}', values: 1+0x300}
      - {series: 'weir_loop_timestamp_seconds{shard="ill",instance="a"}', values: 0+0x300}
      - {series: 'weir_input_caught_up{shard="ill",instance="a",input="events"}', values: 0+0x300}
      - {series: 'weir_epoch{shard="ill",instance="a"}', values: 1+1x300}
      - {series: 'weir_rejected_records_total{shard="ill"}', values: 0+60x300}
      - {series: 'weir_links{shard="ill",condition="CONGESTED"}', values: 2+0x300}
      - {series: 'weir_nodes{shard="ill",state="LOST"}', values: 1+0x300}
      - {series: 'weir_lease_nodes{shard="ill",lease="a",state="OPEN"}', values: 0+0x300}
      - {series: 'weir_oldest_wait_timestamp_seconds{shard="ill"}', values: 0+0x300}
      - {series: 'weir_migration_steps_total{shard="ill",step="ABORT"}', values: 0+1x300}
      - {series: 'weir_kubernetes_unreachable{shard="ill",cluster="a"}', values: 1+0x300}

      - {series: 'weir_owner{shard="orphan",instance="a"}', values: 0+0x300}
    promql_expr_test:
      - expr: count by (shard) (ALERTS{alertstate="firing"})
        eval_time: 5h
        exp_samples:
          - {labels: '{shard="ill"}', value: 10}
          - {labels: '{shard="orphan"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6h
        exp_samples:
          - {labels: '{alertname="WeirIsDown"}', value: 1}
