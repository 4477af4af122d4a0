package io.headwater.events;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MongoEventsIT extends Events {
    private final MongoDeployment mongo = MongoDeployment.shared();
    private final MongoDatabase database = mongo.client().getDatabase(Stack.name("events"));

    MongoEventsIT() {
        List.of("rows", "stock").forEach(database::createCollection);
        AutoCloseable unused = keep(database::drop);
    }

    @Override
    Map<String, String> config() {
        return Map.of(
                "connector.class",
                "io.headwater.mongodb.MongoDbSourceConnector",
                "mongodb.uri",
                mongo.uri(),
                "mongodb.include",
                database() + ".*");
    }

    @Override
    String database() {
        return database.getName();
    }

    @Override
    void commit(List<Map<String, Object>> inserts, List<String> thenDeleted) {
        try (ClientSession session = mongo.client().startSession()) {
            session.withTransaction(() -> {
                inserts.forEach(row -> database.getCollection(row.containsKey("stock") ? "stock" : "rows")
                        .insertOne(session, new Document(row)));
                return database.getCollection("rows").deleteMany(session, in("name", thenDeleted));
            });
        }
    }

    @Override
    void update(String name) {
        database.getCollection("rows").updateOne(eq("name", name), set("payload", "changed"));
    }

    @Test
    void severalStreamsAndAnAtLeastOnceWorkerAreRefused() {
        assertThat(refusals("record.transactions", "true", "mongodb.streams", "2"))
                .containsOnlyKeys("record.transactions");
        assertAnAtLeastOnceWorkerRefusesWholeTransactions();
    }

    @Test
    void theExamplesWork() {
        for (String example : List.of("transactions", "outbox")) {
            String name = database() + "-" + example;
            Map<String, String> config = with(
                    ConnectorFile.read(Path.of("config", "mongodb-" + example + ".json"))
                            .on(Stack.broker())
                            .config(),
                    "topic.prefix",
                    name,
                    "mongodb.uri",
                    mongo.uri(),
                    "mongodb.include",
                    database() + ".rows");
            config.replace("outbox.tables", "rows");
            Connector connector = keep(Stack.exactlyOnce().create(name, config));
            TopicReader status = keep(Stack.broker().read(name + ".status"));
            connector.await("the start", () -> status.messages().toString().contains("snapshot-done"));
        }

        commit(
                List.of(Map.of("aggregatetype", database(), "aggregateid", "o-17", "payload", Map.of("total", 30))),
                List.of());

        TopicReader transactions = keep(Stack.broker().read(database() + "-transactions.transaction"));
        TopicReader events = keep(Stack.broker().read("outbox.event." + database()));
        Wait.forThis("both")
                .until(() -> transactions.messages().size() == 2
                        && !events.messages().isEmpty());
        assertThat(events.messages()).singleElement().satisfies(event -> {
            assertThat(event.key() + event.value()).isEqualTo("o-17{\"total\":30}");
            assertThat(event.headers().get("id")).matches("\\p{XDigit}{24}");
        });
    }

    @Test
    @Tag("slow")
    void aShardedClusterIsRefused() {
        String uri = keep(MongoDeployment.own().sharded(1)).uri();
        assertThat(refusals("record.transactions", "true", "mongodb.uri", uri).get("record.transactions"))
                .singleElement()
                .asString()
                .contains("sharded");
    }
}
