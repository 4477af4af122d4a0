# Rules for Prometheus's JMX exporter, which give the metrics the names that alerts.yaml uses:
#   KAFKA_OPTS=-javaagent:jmx_prometheus_javaagent.jar=9404:jmx-exporter.yaml
# If you already run the exporter, put these rules ahead of yours.
rules:
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(events-read|events-create|events-update|events-delete|retries|reconcile-deletes|reconcile-rows|reconcile-records-read|schema-conflicts|status-records-dropped|request-units|throttled-requests)-total:'
    name: headwater_$3_total
    type: COUNTER
    labels: {connector: $1, task: $2}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(connected|lag-seconds|seconds-since-read|headroom-seconds|unacknowledged-seconds|queue-bytes|snapshot-tables-remaining|snapshot-rows-done|snapshot-rows-expected|reconcile-tables-remaining):'
    name: headwater_$3
    type: GAUGE
    labels: {connector: $1, task: $2}
  # The worker's own view, since a task that has failed has no metrics.
  - pattern: 'kafka.connect<type=connector-task-metrics, connector="?(.+?)"?, task=(\d+)><>status: (\w+)'
    name: kafka_connect_task_status
    type: GAUGE
    value: 1
    labels: {connector: $1, task: $2, status: $3}
  - pattern: 'kafka.connect<type=connector-metrics, connector="?(.+?)"?><>status: (\w+)'
    name: kafka_connect_connector_status
    type: GAUGE
    value: 1
    labels: {connector: $1, status: $2}
  - pattern: 'kafka.connect<type=connector-metrics, connector="?(.+?)"?><>connector-class: io\.headwater\.'
    name: headwater_connector
    type: GAUGE
    value: 1
    labels: {connector: $1}
