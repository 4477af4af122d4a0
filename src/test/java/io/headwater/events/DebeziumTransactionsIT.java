package io.headwater.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Plugins;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Debezium and Headwater, side by side on one transaction. */
@Tag("slow")
class DebeziumTransactionsIT {
    private final MongoDeployment mongo = MongoDeployment.shared();
    private final String name = Stack.name("sides");
    private final MongoDatabase database = mongo.client().getDatabase(name);

    @Test
    void beginEndAndTheRowsBlocksAreEqualButForTheirTime() {
        // Debezium 3.6.1 does not start on Kafka 4.4.
        try (Worker worker = Worker.on(Stack.broker())
                        .version("4.3.1")
                        .plugin(Plugins.fromMaven("io.debezium:debezium-connector-mongodb:3.6.1.Final"))
                        .property("plugin.discovery", "hybrid_warn")
                        .start();
                Connector peer = start(
                        worker,
                        "theirs",
                        "connector.class",
                        "io.debezium.connector.mongodb.MongoDbConnector",
                        "mongodb.connection.string",
                        mongo.uri(),
                        "database.include.list",
                        name,
                        "snapshot.mode",
                        "no_data",
                        "provide.transaction.metadata",
                        "true");
                Connector own = start(
                        worker,
                        "ours",
                        "connector.class",
                        "io.headwater.mongodb.MongoDbSourceConnector",
                        "mongodb.uri",
                        mongo.uri(),
                        "mongodb.include",
                        name + ".*",
                        "start.from",
                        "now",
                        "record.layout",
                        "debezium",
                        "record.transactions",
                        "true");
                TopicReader theirRows = Stack.broker().read(peer.name() + "." + name + ".rows");
                TopicReader ourRows = Stack.broker().read(own.name() + "." + name + ".rows");
                TopicReader theirs = Stack.broker().read(peer.name() + ".transaction");
                TopicReader ours = Stack.broker().read(own.name() + ".transaction")) {
            own.await("both to stream", () -> {
                database.getCollection("rows").insertOne(new Document());
                return !theirRows.messages().isEmpty() && !ourRows.messages().isEmpty();
            });
            try (ClientSession session = mongo.client().startSession()) {
                session.withTransaction(() -> {
                    database.getCollection("rows").insertOne(session, new Document("_id", 1));
                    database.getCollection("rows").insertOne(session, new Document("_id", 2));
                    return database.getCollection("rows").deleteOne(session, new Document("_id", 1));
                });
            }
            own.await(
                    "our END",
                    () -> ours.messages().size() == 2 && blocks(ourRows).size() == 3);
            // Debezium's END needs a later write.
            database.getCollection("rows").insertOne(new Document());
            peer.await(
                    "their END",
                    () -> theirs.messages().size() == 2 && blocks(theirRows).size() == 3);

            assertThat(timeless(ours)).isEqualTo(timeless(theirs));
            assertThat(blocks(ourRows)).isEqualTo(blocks(theirRows));
        } finally {
            database.drop();
        }
    }

    private Connector start(Worker worker, String side, String... settings) {
        Map<String, String> shared = Map.of(
                "topic.prefix", side + name,
                "key.converter", "org.apache.kafka.connect.json.JsonConverter",
                "value.converter", "org.apache.kafka.connect.json.JsonConverter",
                "topic.creation.default.partitions", "1",
                "topic.creation.default.replication.factor", "1");
        return worker.create(side + name, Events.with(shared, settings));
    }

    /** Keys and values, with their schemas. */
    private static List<String> timeless(TopicReader transactions) {
        return transactions.messages().stream()
                .map(message -> {
                    JsonNode value = Json.parse(message.value());
                    ((ObjectNode) value.get("payload")).remove("ts_ms");
                    return message.key() + value;
                })
                .toList();
    }

    private static List<JsonNode> blocks(TopicReader rows) {
        return rows.messages().stream()
                .map(Message::json)
                .map(envelope -> envelope.path("transaction"))
                .filter(JsonNode::isObject)
                .toList();
    }
}
