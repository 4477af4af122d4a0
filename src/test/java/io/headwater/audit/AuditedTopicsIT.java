package io.headwater.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The audit on topics with a past: other writers, other keys and other names. */
class AuditedTopicsIT {
    private static final String EQUAL = " equal, 0 missing, 0 extra, 0 differing; 0 changed during the audit.";

    private final String name = Stack.name("audited");
    private final Broker broker = Stack.broker();
    private final MongoDatabase database = MongoDeployment.shared().client().getDatabase(name);
    private final MongoCollection<Document> rows = database.getCollection("rows");
    private final Map<String, String> config = new HashMap<>(Map.of(
            "name",
            name,
            "connector.class",
            "MongoDbSourceConnector",
            "mongodb.uri",
            MongoDeployment.shared().uri(),
            "mongodb.include",
            name + ".*",
            "topic.prefix",
            name,
            "topic.creation.default.partitions",
            "2",
            "topic.creation.default.replication.factor",
            "1"));

    /** Like Apicurio's, it cannot read a record without its headers. */
    public static final class HeaderBoundConverter extends JsonConverter {
        @Override
        public SchemaAndValue toConnectData(String topic, Headers headers, byte[] value) {
            if (headers.lastHeader("headwater.op") == null) {
                throw new IllegalStateException("No header");
            }
            return toConnectData(topic, value);
        }
    }

    @AfterEach
    void dropDatabase() {
        database.drop();
    }

    @Test
    void aTombstoneDeletesOnlyUnderTheSameKeyBytesOnTheSamePartition() {
        rows.insertMany(List.of(new Document("_id", 1), new Document("_id", 2), new Document("_id", 3)));
        List<Message> sent = snapshot(3);
        rows.deleteMany(Filters.empty());
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            var unused = List.of(
                    producer.send(tombstone(sent.get(0), sent.get(0).partition(), "")),
                    producer.send(tombstone(sent.get(1), 1 - sent.get(1).partition(), "")),
                    producer.send(tombstone(sent.get(2), sent.get(2).partition(), " ")));
        }

        assertThat(AuditProcess.run(broker, config, "--wait", "1ms").report())
                .containsExactlyInAnyOrder(
                        "extra " + sent.get(1).topic() + " " + sent.get(1).keyJson(),
                        "extra " + sent.get(2).topic() + " " + sent.get(2).keyJson(),
                        "0 equal, 0 missing, 2 extra, 0 differing; 0 changed during the audit.");
    }

    @Test
    void takesTheSchemaOfTheNamedConnectorAlone() {
        rows.insertOne(Document.parse("{_id: 1, size: 5}"));
        snapshot(1);
        Map<String, String> other = new HashMap<>(config);
        other.putAll(Map.of("name", name + "-other", "start.from", "now", "schema.types", "size:boolean"));
        try (Connector connector = Stack.exactlyOnce().create(name + "-other", other)) {
            connector.await("its schema", () -> connector.offsets().toString().contains("\"schema\""));
        }

        assertThat(AuditProcess.run(broker, config, "--wait", "1ms").outcome()).isEqualTo("1" + EQUAL);
        config.remove("name");
        assertThat(AuditProcess.run(broker, config).outcome()).contains("Several connectors", name + "-other");
    }

    @Test
    void aConverterGetsTheRecordsHeaders() {
        rows.insertOne(Document.parse("{_id: 1, size: 5}"));
        config.putAll(Map.of(
                "record.shape", "row", "value.converter", "JsonConverter", "value.converter.schemas.enable", "true"));
        snapshot(1);
        config.put("value.converter", HeaderBoundConverter.class.getName());

        assertThat(AuditProcess.run(broker, config).outcome()).isEqualTo("1" + EQUAL);
    }

    @Test
    void appliesTheRulesThatFollowedARename() {
        rows.insertOne(Document.parse("{_id: 1, size: 5, ssn: 'hidden'}"));
        config.put("fields.exclude", "rows:ssn");
        try (TopicReader topic = broker.read(name + "." + name + ".old");
                Connector connector = Stack.exactlyOnce().create(name, config)) {
            connector.await("a position", () -> connector.offsets().toString().contains("position"));
            rows.renameCollection(new MongoNamespace(name, "old"));
            connector.await("the renamed table", () -> topic.messages().size() == 1);
            assertThat(topic.messages().get(0).value()).doesNotContain("hidden");
            connector.pause();
        }

        assertThat(AuditProcess.run(broker, config, "--wait", "1ms").outcome()).isEqualTo("1" + EQUAL);
    }

    private List<Message> snapshot(int count) {
        try (TopicReader topic = broker.read(name + "." + name + ".rows");
                Connector connector = Stack.exactlyOnce().create(name, config)) {
            connector.await("the snapshot", () -> topic.messages().size() == count);
            connector.pause();
            return topic.messages();
        }
    }

    private static ProducerRecord<String, String> tombstone(Message row, int partition, String padding) {
        return new ProducerRecord<>(row.topic(), partition, row.key() + padding, null);
    }
}
