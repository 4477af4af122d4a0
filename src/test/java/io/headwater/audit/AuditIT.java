package io.headwater.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.headwater.cosmos.TestAccount;
import io.headwater.cosmos.TestContainer;
import io.headwater.cosmos.TestDatabase;
import io.headwater.operations.Source;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.json.JsonConverter;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The zip's audit, on topics that real connectors wrote. */
class AuditIT {
    private static final String BYTES = "value.converter=org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final String EQUAL = " equal, 0 missing, 0 extra, 0 differing; 0 changed during the audit";

    private final String name = Stack.name("audit");
    private final Broker broker = Stack.broker();

    /** Stands for a converter that the audit can only ask to read, such as Avro's. */
    public static final class OtherConverter extends JsonConverter {}

    @ParameterizedTest
    @CsvSource({"MONGODB, typed, envelope, 3.7.2", "COSMOS, json, envelope, 4.4.0", "NEO4J, typed, row, 4.4.0"})
    void catchesEachKindOfPlantedDifference(Source source, String format, String shape, String kafka) {
        try (Source.Rigged rigged = source.open();
                TopicReader topic = broker.read(rigged.table().topic(name))) {
            Map<String, String> config = rigged.config(
                    name,
                    "record.format=" + format,
                    "record.shape=" + shape,
                    format.equals("json") ? BYTES : "value.converter=JsonConverter");
            rigged.insert(0, 20, "text");
            try (Connector connector = Stack.exactlyOnce().create(name, config)) {
                connector.await("the snapshot", () -> topic.messages().size() == 20);
                rigged.table().replace(Map.of("name", "row1", "version", "now text", "added", true));
                rigged.table().delete("row2");
                connector.await("the changes", () -> topic.messages().stream().anyMatch(Message::isTombstone));
                connector.await("the update", () -> topic.messages().toString().contains("now text"));
                connector.pause();
            }
            AuditProcess clean = AuditProcess.run(kafka, broker, config);
            assertThat(clean.report()).as(clean.progress()).containsExactly("19" + EQUAL + ".");
            assertThat(clean.status()).isZero();
            assertThat(clean.progress()).contains(": 19 rows.");

            // In the database, behind the connector's back; then in the topic.
            rigged.insert(20, 21, "text");
            rigged.table().delete("row3");
            rigged.table().update("row4", Map.of("version", 44L));
            rigged.table().update("row5", Map.of("unseen", 1L));
            Function<String, Message> first = row -> topic.messages().stream()
                    .filter(message -> String.valueOf(message.value()).contains('"' + row + '"'))
                    .findFirst()
                    .orElseThrow();
            Message stale = first.apply("row1");
            String invented = stale.key().replaceFirst(":\"", ":\"invented-");
            try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", broker.bootstrapServers()),
                    new StringSerializer(),
                    new StringSerializer())) {
                var unused = Stream.of(
                                new ProducerRecord<>(stale.topic(), stale.key(), stale.value()),
                                new ProducerRecord<>(stale.topic(), invented, stale.value()),
                                new ProducerRecord<String, String>(
                                        stale.topic(), first.apply("row6").key(), null))
                        .map(producer::send)
                        .toList();
            }

            AuditProcess planted = AuditProcess.run(broker, config, "--wait", "1ms");
            BiFunction<String, String, String> line = (verdict, row) ->
                    verdict + " " + stale.topic() + " " + first.apply(row).key();
            assertThat(planted.outcome())
                    .isEqualTo("14 equal, 2 missing, 2 extra, 3 differing; 0 changed during the audit.");
            assertThat(planted.report())
                    .contains(
                            line.apply("missing", "row6"),
                            "extra " + stale.topic() + " " + invented,
                            line.apply("extra", "row3"),
                            line.apply("differing", "row1"),
                            line.apply("differing", "row4"),
                            line.apply("differing", "row5"));
            assertThat(planted.status()).isEqualTo(1);
        }
    }

    /** No connector runs, so every one of these writes leaves a difference. */
    @ParameterizedTest
    @EnumSource
    void discountsRowsThatChangeWhileItRuns(Source source) {
        try (Source.Rigged rigged = source.open();
                TopicReader topic = broker.read(rigged.table().topic(name))) {
            Map<String, String> config = rigged.config(name);
            rigged.insert(0, 10, "text");
            try (Connector connector = Stack.exactlyOnce().create(name, config)) {
                connector.await("the snapshot", () -> topic.messages().size() == 10);
                connector.pause();
            }
            rigged.table().update("row0", Map.of("version", -1L));
            rigged.table().update("row1", Map.of("version", -1L));

            AuditProcess audit =
                    whileWriting(config, version -> rigged.table().update("row1", Map.of("version", version)));

            assertThat(audit.outcome())
                    .isEqualTo("8 equal, 0 missing, 0 extra, 1 differing; 1 changed during the audit.");
        }
    }

    @Test
    void discountsARowThatChangesInOneOfManyPartitions() {
        try (TestDatabase database = TestAccount.standIn().newDatabase();
                TopicReader topic = broker.read(name + "." + database.name() + ".rows")) {
            TestContainer rows = database.container("rows", 16, "/id");
            rows.upsert("{'id':'last'}");
            Map<String, String> config =
                    database.config("topic.prefix=" + name, "kafka.bootstrap.servers=" + broker.bootstrapServers());
            try (Connector connector = Stack.exactlyOnce().create(name, config)) {
                connector.await("the snapshot", () -> topic.messages().size() == 1);
                connector.pause();
            }

            AuditProcess audit =
                    whileWriting(config, version -> rows.upsert("{'id':'last','version':" + version + "}"));

            assertThat(audit.outcome())
                    .isEqualTo("0 equal, 0 missing, 0 extra, 0 differing; 1 changed during the audit.");
        }
    }

    private AuditProcess whileWriting(Map<String, String> config, LongConsumer write) {
        CompletableFuture<AuditProcess> audit =
                CompletableFuture.supplyAsync(() -> AuditProcess.run(broker, config, "--wait", "1s"));
        for (long version = 100; !audit.isDone(); version++) {
            write.accept(version);
            Wait.sleep(Duration.ofMillis(100));
        }
        return audit.join();
    }

    /** The keys alone, once for the rows and once for the records, would not fit the audit's heap. */
    @Test
    @Tag("slow")
    void findsOneDifferenceInAMillionRows() {
        // Other tests read the shared server's oplog from its beginning.
        try (MongoDeployment mongo = MongoDeployment.own().replicaSet(1)) {
            MongoCollection<Document> rows = mongo.client().getDatabase(name).getCollection("rows");
            IntFunction<String> id = "%0100d"::formatted;
            for (int first = 0; first < 1_000_000; first += 50_000) {
                rows.insertMany(IntStream.range(first, first + 50_000)
                        .mapToObj(row -> new Document("_id", id.apply(row)).append("version", 0))
                        .toList());
            }
            Map<String, String> config = Map.of(
                    "connector.class", "MongoDbSourceConnector", "mongodb.uri", mongo.uri(), "topic.prefix", name);
            try (TopicReader status = broker.read(name + ".status");
                    Connector connector = Stack.exactlyOnce().create(name, config)) {
                connector.await(
                        "the snapshot", () -> status.messages().toString().contains("snapshot-done"));
                connector.pause();
            }
            rows.updateOne(Filters.eq(id.apply(654_321)), Updates.set("version", 1));

            AuditProcess audit = AuditProcess.run(broker, config, "--wait", "1ms");
            assertThat(audit.outcome())
                    .isEqualTo("999999 equal, 0 missing, 0 extra, 1 differing; 0 changed during the audit.");
            assertThat(audit.report().get(0)).startsWith("differing").contains(id.apply(654_321));
        }
    }

    @Test
    void followsMergedTopicsFieldRulesGrowingSchemasTruncationsAndReferences() {
        MongoDeployment mongo = MongoDeployment.shared();
        MongoDatabase database = mongo.client().getDatabase(name);
        MongoCollection<Document> people = database.getCollection("people");
        people.insertOne(Document.parse("""
                {_id: 1, card: '4111', mail: 'a@b.example', tags: [], box: {}, none: null, price: {$numberDecimal: '1.50'},
                 at: {$date: '2026-01-31T09:30:00Z'}, mixed: [1, 'a'], hours: {'11': 2}, ratio: 0.1, nested: {list: [{a: 1}]}}"""));
        database.getCollection("pets").insertOne(Document.parse("{_id: 1, kind: 'cat'}"));
        database.getCollection("gone").insertOne(Document.parse("{_id: 1, kind: 'dodo'}"));
        Map<String, String> config = new HashMap<>(Map.of(
                "connector.class",
                "MongoDbSourceConnector",
                "mongodb.uri",
                mongo.uri(),
                "mongodb.include",
                name + ".*",
                "topic.prefix",
                name,
                "topic.template",
                "${prefix}.all",
                "fields.exclude",
                "card",
                "fields.mask",
                "mail:hash",
                "fields.mask.secret",
                "sixteen characters",
                "schema.types",
                "price:decimal(2)",
                "on.drop",
                "truncate"));
        config.putAll(Map.of(
                "on.oversize",
                "reference",
                "record.max.bytes",
                "20000",
                "key.converter",
                "org.apache.kafka.connect.storage.StringConverter",
                "value.converter",
                JsonConverter.class.getName(),
                "value.converter.schemas.enable",
                "true"));
        config.put("kafka.bootstrap.servers", broker.bootstrapServers());
        Path offsets;
        try (TopicReader topic = broker.read(name + ".all");
                Connector connector = Stack.exactlyOnce().create(name, config)) {
            connector.await("the snapshot", () -> topic.messages().size() == 3);
            people.insertOne(Document.parse("{_id: 2, tags: ['a'], box: {a: 1}, none: 5, ratio: 'text'}"));
            database.getCollection("gone").drop();
            people.insertOne(new Document("_id", 3).append("text", "x".repeat(30_000)));
            connector.await("the changes", () -> topic.messages().size() == 6);
            connector.pause();
            offsets = Scratch.write(
                    Scratch.folder("offsets").resolve("offsets.json"),
                    Json.print(Map.of("offsets", connector.offsets())));
        }
        people.updateOne(Filters.eq(1), Updates.set("card", "an excluded field may change"));
        assertThat(AuditProcess.run(broker, config).outcome()).isEqualTo("3" + EQUAL + "; 1 sent by reference.");

        AuditProcess lost = AuditProcess.run(broker, config, "--offsets-topic", "elsewhere");
        assertThat(lost.status()).isEqualTo(2);
        assertThat(lost.progress()).contains("inferred schema of " + name + ".all was not found", "--offsets-file");

        people.updateOne(Filters.eq(1), Updates.set("mail", "a masked one may not"));
        config.put("value.converter", OtherConverter.class.getName());
        assertThat(AuditProcess.run(broker, config, "--offsets-file", offsets.toString(), "--wait", "1ms")
                        .report())
                .containsExactly(
                        "differing " + name + ".all \"Struct{_db=" + name + ",_table=people,id=1,id_type=number}\"",
                        "2 equal, 0 missing, 0 extra, 1 differing; 0 changed during the audit; 1 sent by reference.");
        database.drop();
    }
}
