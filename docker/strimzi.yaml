# Headwater on Kubernetes, with Strimzi. Fill in your brokers (twice), an image name that you can push to and where
# you keep the zip, and create the secret:
#   kubectl create secret generic mongodb --from-literal=uri='mongodb://...'
# Untested: this has not been applied to a cluster.
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: headwater
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: headwater
  configStorageTopic: headwater-configs
  offsetStorageTopic: headwater-offsets
  statusStorageTopic: headwater-statuses
  config:
    exactly.once.source.support: enabled
    config.providers: env
    config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
    config.providers.env.param.allowlist.pattern: (MONGODB|COSMOS|NEO4J)_.*
  template:
    connectContainer:
      env:
        - name: MONGODB_URI
          valueFrom:
            secretKeyRef: {name: mongodb, key: uri}
  build:
    output:
      type: docker
      image: my-organization/headwater-connect:0.3.0
    plugins:
      - name: headwater
        artifacts:
          - type: zip
            url: https://example.com/headwater-headwater-0.3.0.zip
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: sales-mongodb
  labels:
    strimzi.io/cluster: headwater
spec:
  class: io.headwater.mongodb.MongoDbSourceConnector
  tasksMax: 1
  config:
    mongodb.uri: ${env:MONGODB_URI}
    mongodb.include: shop.*
    kafka.bootstrap.servers: my-cluster-kafka-bootstrap:9092
    topic.prefix: sales
    exactly.once.support: required
    key.converter: org.apache.kafka.connect.json.JsonConverter
    key.converter.schemas.enable: false
    value.converter: org.apache.kafka.connect.json.JsonConverter
    value.converter.schemas.enable: false
    topic.creation.default.partitions: 6
    topic.creation.default.replication.factor: -1
    topic.creation.default.cleanup.policy: compact
