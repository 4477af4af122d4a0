package io.headwater.mongodb;

import io.headwater.rig.Plugins;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.Locale;
import java.util.Map;

/** The two other MongoDB connectors, which really run in these tests. */
enum Peer {
    OFFICIAL,
    DEBEZIUM;

    /** A worker that has both, and Headwater. */
    static Worker startWorker() {
        // Debezium 3.6.1 does not start on Kafka 4.4.
        return Worker.on(Stack.broker())
                .version("4.3.1")
                .heap("1g")
                .plugin(Plugins.fromMaven("org.mongodb.kafka:mongo-kafka-connect:2.0.1"))
                .plugin(Plugins.fromMaven("io.debezium:debezium-connector-mongodb:3.6.1.Final"))
                .property("plugin.discovery", "hybrid_warn")
                .start();
    }

    /** This connector's config for a capture's database, with the converters that are usual for it. */
    Map<String, String> config(Capture capture, String prefix, String... pairs) {
        Map<String, String> config = common(prefix);
        config.putAll(
                this == OFFICIAL
                        ? Capture.settings(
                                "connector.class",
                                "com.mongodb.kafka.connect.MongoSourceConnector",
                                "connection.uri",
                                capture.mongo.uri(),
                                "poll.await.time.ms",
                                "200",
                                "database",
                                capture.name)
                        : Capture.settings(
                                "connector.class",
                                "io.debezium.connector.mongodb.MongoDbConnector",
                                "mongodb.connection.string",
                                capture.mongo.uri(),
                                "database.include.list",
                                capture.name));
        config.putAll(Capture.settings(pairs));
        return config;
    }

    /** Headwater's config in this connector's layout. */
    Map<String, String> layout(Capture capture, String prefix, String... pairs) {
        Map<String, String> config = capture.config("record.layout", name().toLowerCase(Locale.ROOT));
        config.remove("record.format");
        config.putAll(common(prefix));
        config.putAll(Capture.settings(pairs));
        return config;
    }

    Map<String, String> converters() {
        String converter = this == OFFICIAL
                ? "org.apache.kafka.connect.storage.StringConverter"
                : "org.apache.kafka.connect.json.JsonConverter";
        return Capture.settings("key.converter", converter, "value.converter", converter);
    }

    private Map<String, String> common(String prefix) {
        Map<String, String> config = converters();
        config.putAll(Capture.settings(
                "topic.prefix", prefix,
                "topic.creation.default.partitions", "1",
                "topic.creation.default.replication.factor", "1"));
        return config;
    }
}
