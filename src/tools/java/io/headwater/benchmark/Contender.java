package io.headwater.benchmark;

import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.rig.Artifacts;
import java.io.File;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who is measured, and with which settings. Headwater has its defaults; the peers have their best. */
enum Contender {
    BARE("Bare driver"),
    HEADWATER_JSON("Headwater json"),
    HEADWATER_TYPED("Headwater typed"),
    HEADWATER_OFFICIAL("Headwater as official"),
    HEADWATER_DEBEZIUM("Headwater as Debezium"),
    OFFICIAL_JSON("Official JSON string"),
    OFFICIAL_TYPED("Official typed"),
    DEBEZIUM_JSON("Debezium JSON string"),
    DEBEZIUM_TYPED("Debezium typed");

    static final List<Contender> OURS =
            List.of(HEADWATER_JSON, HEADWATER_TYPED, HEADWATER_OFFICIAL, HEADWATER_DEBEZIUM);
    static final List<Contender> PEERS = List.of(OFFICIAL_JSON, OFFICIAL_TYPED, DEBEZIUM_JSON, DEBEZIUM_TYPED);
    static final String OFFICIAL = "org.mongodb.kafka:mongo-kafka-connect:2.0.1";
    static final String OFFICIAL_CLASS = "com.mongodb.kafka.connect.MongoSourceConnector";
    static final String DEBEZIUM = "io.debezium:debezium-connector-mongodb:3.6.1.Final";
    /** The latest that all of them run on: Debezium needs a class that 4.4 has moved. */
    static final String KAFKA = "4.3.1";

    static final String DATABASE = "shop";

    private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
    private static final String STRING_CONVERTER = "org.apache.kafka.connect.storage.StringConverter";
    private static final String LOGGER = "org.slf4j:slf4j-simple:1.7.36";

    final String label;

    Contender(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean isOfficial() {
        return this == OFFICIAL_JSON || this == OFFICIAL_TYPED;
    }

    boolean isDebezium() {
        return this == DEBEZIUM_JSON || this == DEBEZIUM_TYPED;
    }

    /** Kafka's own jars come first, so that all contenders have the same converters. */
    String classpath() {
        List<Path> runtime = Artifacts.resolve("org.apache.kafka:connect-runtime:" + KAFKA, LOGGER);
        Stream<?> entries = PEERS.contains(this)
                ? Stream.of(
                                runtime,
                                Artifacts.resolve(isOfficial() ? OFFICIAL : DEBEZIUM),
                                List.of("target/test-classes"))
                        .flatMap(List::stream)
                : Stream.concat(
                        runtime.stream().filter(jar -> jar.toString().endsWith(KAFKA + ".jar")),
                        Stream.of(System.getProperty("java.class.path")));
        return entries.map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** Headwater's settings, or the bare driver's, for any database. */
    Map<String, String> headwater(Class<?> connector, Map<String, String> settings) {
        Map<String, String> config = common();
        config.putAll(settings);
        if (this != BARE) {
            config.put("connector.class", connector.getName());
        }
        if (this == HEADWATER_JSON) {
            config.put("record.format", "json");
            config.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        }
        return config;
    }

    /** @param start where the stream begins, or null to snapshot the collection */
    Map<String, String> mongodb(String uri, String collection, Instant start) {
        if (isOfficial()) {
            return official(uri, collection, start);
        }
        if (isDebezium()) {
            return debezium(uri, collection, start);
        }
        Map<String, String> config = headwater(
                MongoDbSourceConnector.class,
                Map.of("mongodb.uri", uri, "mongodb.include", DATABASE + "." + collection));
        // The same records as OFFICIAL_JSON and DEBEZIUM_JSON.
        if (this == HEADWATER_OFFICIAL) {
            config.putAll(Map.of("record.layout", "official", "mongodb.layout.json", "simplified"));
            config.putAll(Map.of("key.converter", STRING_CONVERTER, "value.converter", STRING_CONVERTER));
        } else if (this == HEADWATER_DEBEZIUM) {
            config.putAll(Map.of("record.layout", "debezium", "mongodb.layout.context.headers", "false"));
        }
        if (start != null) {
            config.putAll(Map.of("start.from", "time", "start.time", start.toString()));
        }
        return config;
    }

    /** The peers wait to fill a batch. These settings have them send at once instead. */
    Map<String, String> lowLatency() {
        if (isOfficial()) {
            return Map.of("poll.max.batch.size", "1", "poll.await.time.ms", "1000");
        }
        return isDebezium() ? Map.of("poll.interval.ms", "2") : Map.of();
    }

    private Map<String, String> official(String uri, String collection, Instant start) {
        Map<String, String> config = common();
        config.put("connector.class", OFFICIAL_CLASS);
        config.put("connection.uri", uri);
        config.put("database", DATABASE);
        config.put("collection", collection);
        config.put("change.stream.full.document", "updateLookup");
        config.put("batch.size", batch(collection));
        config.put("poll.max.batch.size", batch(collection));
        config.put("poll.await.time.ms", "100");
        config.put("output.json.formatter", "com.mongodb.kafka.connect.source.json.formatter.SimplifiedJson");
        config.put("key.converter", STRING_CONVERTER);
        if (this == OFFICIAL_TYPED) {
            config.put("output.format.value", "schema");
            config.put("output.schema.infer.value", "true");
        } else {
            config.put("value.converter", STRING_CONVERTER);
        }
        config.put("startup.mode", start == null ? "copy_existing" : "timestamp");
        if (start != null) {
            config.put("startup.mode.timestamp.start.at.operation.time", Long.toString(start.getEpochSecond()));
        }
        return config;
    }

    private Map<String, String> debezium(String uri, String collection, Instant start) {
        Map<String, String> config = common();
        config.put("connector.class", "io.debezium.connector.mongodb.MongoDbConnector");
        config.put("mongodb.connection.string", uri);
        config.put("capture.scope", "collection");
        config.put("capture.target", DATABASE + "." + collection);
        config.put("collection.include.list", DATABASE + "\\." + collection);
        config.put("query.fetch.size", batch(collection));
        config.put("snapshot.fetch.size", batch(collection));
        config.put("max.batch.size", batch(collection));
        config.put("max.queue.size.in.bytes", Integer.toString(64 << 20));
        config.put("poll.interval.ms", "100");
        config.put("extended.headers.enabled", "false");
        config.put("statistics.metrics.enabled", "false");
        if (this == DEBEZIUM_TYPED) {
            config.put("transforms", "unwrap");
            config.put("transforms.unwrap.type", "io.debezium.connector.mongodb.transforms.ExtractNewDocumentState");
        }
        config.put("snapshot.mode", start == null ? "initial" : "no_data");
        if (start != null) {
            config.put("capture.start.op.time", Long.toString(start.getEpochSecond() << 32));
        }
        return config;
    }

    /** The peers bound their batches by count alone, and would run out of memory on thousands of large documents. */
    private static String batch(String collection) {
        return collection.equals(Shape.LARGE.collection()) ? "64" : "2048";
    }

    private Map<String, String> common() {
        Map<String, String> config = new HashMap<>();
        config.put("name", toString());
        config.put("topic.prefix", toString());
        for (String part : List.of("key", "value")) {
            config.put(part + ".converter", JSON_CONVERTER);
            config.put(part + ".converter.schemas.enable", "false");
        }
        return config;
    }
}
