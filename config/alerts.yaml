# Prometheus alert rules, for the names that jmx-exporter.yaml gives. docs/operations.md explains the metrics.
groups:
  - name: headwater
    rules:
      - alert: HeadwaterFailed
        expr: kafka_connect_task_status{status="failed"} or kafka_connect_connector_status{status="failed"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has failed. GET /connectors/{{ $labels.connector }}/status gives the cause and the fix."
      - alert: HeadwaterNotStarted
        # The worker's metrics call a task running before it has started it.
        expr: >-
          (kafka_connect_connector_status{status="unassigned"}
          or kafka_connect_task_status{status="running"} unless on (instance, connector, task) headwater_connected)
          and on (connector) headwater_connector
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The worker has not started {{ $labels.connector }}. Look for an open transaction on its offsets topic."
      - alert: HeadwaterAbsent
        expr: absent(headwater_connector)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No worker has a Headwater connector. Check that the workers have started, and that they are scraped."
      - alert: HeadwaterDisconnected
        expr: headwater_connected == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot read its database. The worker's log has each attempt's error."
      - alert: HeadwaterNotReading
        expr: headwater_seconds_since_read > 300 unless on (connector, task) kafka_connect_task_status{status="paused"}
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has not read its feed for five minutes."
      - alert: HeadwaterLagging
        expr: headwater_lag_seconds > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is more than five minutes behind its database."
      - alert: HeadwaterHeadroomLow
        expr: headwater_headroom_seconds < 6 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A stop of six hours would cost {{ $labels.connector }} its position. Keep the database's log for longer."
      - alert: HeadwaterUnacknowledged
        expr: headwater_unacknowledged_seconds > 120
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Kafka does not acknowledge the records of {{ $labels.connector }}. The worker's log names the topics."
      - alert: HeadwaterStatusRecordsDropped
        expr: increase(headwater_status_records_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A transform drops the heartbeats of {{ $labels.connector }}, so an idle position will expire. Exempt the status topic."
      - alert: HeadwaterSnapshotStalled
        expr: >-
          headwater_snapshot_tables_remaining > 0 and changes(headwater_snapshot_rows_done[15m]) == 0
          and changes(headwater_events_read_total[15m]) == 0
          unless changes(headwater_reconcile_records_read_total[15m]) > 0
          unless changes(headwater_reconcile_deletes_total[15m]) > 0
          unless on (connector, task) kafka_connect_task_status{status="paused"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The snapshot of {{ $labels.connector }} does not advance."
      - alert: HeadwaterReconcileStalled
        expr: >-
          headwater_reconcile_tables_remaining > 0 and changes(headwater_reconcile_records_read_total[15m]) == 0
          and changes(headwater_reconcile_deletes_total[15m]) == 0
          unless headwater_snapshot_tables_remaining > 0
          unless on (connector, task) kafka_connect_task_status{status="paused"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The reconciliation of {{ $labels.connector }} does not advance, so its topics may hold stale rows."
      - alert: HeadwaterTopicsRepaired
        expr: increase(headwater_reconcile_deletes_total[1h]) + increase(headwater_reconcile_rows_total[1h]) > 0
        labels: {severity: info}
        annotations:
          summary: "Topics of {{ $labels.connector }} differed from their tables, and were repaired. The status topic names them."
      - alert: HeadwaterSchemaConflicts
        expr: increase(headwater_schema_conflicts_total[1h]) > 0
        labels: {severity: info}
        annotations:
          summary: "Values of {{ $labels.connector }} do not fit their fields, and go to sibling fields. The status topic names them."
