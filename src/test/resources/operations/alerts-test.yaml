# For promtool: each alert is quiet on a healthy task, and fires once its trouble has lasted.
rule_files: [../../../../config/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'kafka_connect_task_status{connector="shop",task="0",status="running"}', values: '1x20'}
      - {series: 'kafka_connect_task_status{connector="shop",task="0",status="failed"}', values: '_x20 1x20'}
    alert_rule_test:
      - {eval_time: 15m, alertname: HeadwaterFailed}
      - eval_time: 30m
        alertname: HeadwaterFailed
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: critical, status: failed}
            exp_annotations:
              summary: "shop has failed. GET /connectors/shop/status gives the cause and the fix."
  - interval: 1m
    input_series:
      - {series: 'headwater_connector{connector="shop"}', values: '1x40'}
      - {series: 'kafka_connect_connector_status{connector="shop",status="unassigned"}', values: '_x20 1x20'}
      - {series: 'kafka_connect_task_status{connector="shop",task="0",status="running"}', values: '1x40'}
      - {series: 'headwater_connected{connector="shop",task="0"}', values: '_ _ 1x17 stale'}
      - {series: 'kafka_connect_task_status{connector="not-ours",task="0",status="running"}', values: '1x40'}
    alert_rule_test:
      - {eval_time: 15m, alertname: HeadwaterNotStarted}
      - eval_time: 30m
        alertname: HeadwaterNotStarted
        exp_alerts:
          - exp_labels: {connector: shop, severity: critical, status: unassigned}
            exp_annotations:
              summary: "The worker has not started shop. Look for an open transaction on its offsets topic."
          - exp_labels: {connector: shop, task: "0", severity: critical, status: running}
            exp_annotations:
              summary: "The worker has not started shop. Look for an open transaction on its offsets topic."
  - interval: 1m
    input_series:
      - {series: 'headwater_connector{connector="shop"}', values: '1x20 stale'}
    alert_rule_test:
      - {eval_time: 23m, alertname: HeadwaterAbsent}
      - eval_time: 30m
        alertname: HeadwaterAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No worker has a Headwater connector. Check that the workers have started, and that they are scraped."
  - interval: 1m
    input_series:
      - {series: 'headwater_connected{connector="shop",task="0"}', values: '1x20 0x20'}
    alert_rule_test:
      - {eval_time: 23m, alertname: HeadwaterDisconnected}
      - eval_time: 30m
        alertname: HeadwaterDisconnected
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: critical}
            exp_annotations:
              summary: "shop cannot read its database. The worker's log has each attempt's error."
  - interval: 1m
    input_series:
      - {series: 'headwater_seconds_since_read{connector="shop",task="0"}', values: '1x20 60+60x20'}
      - {series: 'headwater_seconds_since_read{connector="paused",task="0"}', values: '0+60x40'}
      - {series: 'kafka_connect_task_status{connector="paused",task="0",status="paused"}', values: '1x90'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterNotReading}
      - eval_time: 30m
        alertname: HeadwaterNotReading
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "shop has not read its feed for five minutes."
  - interval: 1m
    input_series:
      - {series: 'headwater_lag_seconds{connector="shop",task="0"}', values: '0x20 400x20'}
    alert_rule_test:
      - {eval_time: 25m, alertname: HeadwaterLagging}
      - eval_time: 35m
        alertname: HeadwaterLagging
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "shop is more than five minutes behind its database."
  - interval: 1m
    input_series:
      - {series: 'headwater_headroom_seconds{connector="shop",task="0"}', values: '86400x20 3600x30'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterHeadroomLow}
      - eval_time: 40m
        alertname: HeadwaterHeadroomLow
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "A stop of six hours would cost shop its position. Keep the database's log for longer."
  - interval: 1m
    input_series:
      - {series: 'headwater_unacknowledged_seconds{connector="shop",task="0"}', values: '0x20 60+60x20'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterUnacknowledged}
      - eval_time: 30m
        alertname: HeadwaterUnacknowledged
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: critical}
            exp_annotations:
              summary: "Kafka does not acknowledge the records of shop. The worker's log names the topics."
  - interval: 1m
    input_series:
      - {series: 'headwater_status_records_dropped_total{connector="shop",task="0"}', values: '0x20 2+2x20'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterStatusRecordsDropped}
      - eval_time: 30m
        alertname: HeadwaterStatusRecordsDropped
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "A transform drops the heartbeats of shop, so an idle position will expire. Exempt the status topic."
  - interval: 1m
    input_series:
      - {series: 'headwater_snapshot_tables_remaining{connector="shop",task="0"}', values: '1x90'}
      - {series: 'headwater_snapshot_rows_done{connector="shop",task="0"}', values: '0+10x30 300x60'}
      - {series: 'headwater_events_read_total{connector="shop",task="0"}', values: '0+10x30 300x60'}
    alert_rule_test:
      - {eval_time: 30m, alertname: HeadwaterSnapshotStalled}
      - eval_time: 70m
        alertname: HeadwaterSnapshotStalled
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "The snapshot of shop does not advance."
  - interval: 1m
    input_series:
      - {series: 'headwater_schema_conflicts_total{connector="shop",task="0"}', values: '0x20 1x20'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterSchemaConflicts}
      - eval_time: 30m
        alertname: HeadwaterSchemaConflicts
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: info}
            exp_annotations:
              summary: "Values of shop do not fit their fields, and go to sibling fields. The status topic names them."
  - interval: 1m
    input_series:
      - {series: 'headwater_reconcile_tables_remaining{connector="shop",task="0"}', values: '1x90'}
      - {series: 'headwater_reconcile_records_read_total{connector="shop",task="0"}', values: '0+10x30 300x60'}
      - {series: 'headwater_reconcile_deletes_total{connector="shop",task="0"}', values: '0x90'}
      - {series: 'headwater_snapshot_tables_remaining{connector="shop",task="0"}', values: '0x90'}
      # A sweep waits for its snapshot.
      - {series: 'headwater_reconcile_tables_remaining{connector="sweeping",task="0"}', values: '1x90'}
      - {series: 'headwater_reconcile_records_read_total{connector="sweeping",task="0"}', values: '0x90'}
      - {series: 'headwater_reconcile_deletes_total{connector="sweeping",task="0"}', values: '0x90'}
      - {series: 'headwater_snapshot_tables_remaining{connector="sweeping",task="0"}', values: '1x90'}
      # A snapshot waits for the deletes of a drop.
      - {series: 'headwater_snapshot_tables_remaining{connector="clearing",task="0"}', values: '1x90'}
      - {series: 'headwater_snapshot_rows_done{connector="clearing",task="0"}', values: '0x90'}
      - {series: 'headwater_events_read_total{connector="clearing",task="0"}', values: '0x90'}
      - {series: 'headwater_reconcile_deletes_total{connector="clearing",task="0"}', values: '0+10x90'}
    alert_rule_test:
      - {eval_time: 70m, alertname: HeadwaterSnapshotStalled}
      - {eval_time: 40m, alertname: HeadwaterReconcileStalled}
      - eval_time: 70m
        alertname: HeadwaterReconcileStalled
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: warning}
            exp_annotations:
              summary: "The reconciliation of shop does not advance, so its topics may hold stale rows."
  - interval: 1m
    input_series:
      - {series: 'headwater_reconcile_deletes_total{connector="shop",task="0"}', values: '0x20 5x20'}
      - {series: 'headwater_reconcile_rows_total{connector="shop",task="0"}', values: '0x41'}
    alert_rule_test:
      - {eval_time: 20m, alertname: HeadwaterTopicsRepaired}
      - eval_time: 30m
        alertname: HeadwaterTopicsRepaired
        exp_alerts:
          - exp_labels: {connector: shop, task: "0", severity: info}
            exp_annotations:
              summary: "Topics of shop differed from their tables, and were repaired. The status topic names them."
