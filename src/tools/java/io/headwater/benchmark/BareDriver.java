package io.headwater.benchmark;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import java.time.Instant;
import java.util.Map;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.Driver;
import org.neo4j.driver.GraphDatabase;
import org.neo4j.driver.Result;
import org.neo4j.driver.Session;

/** The floor: each driver's cheapest way to fetch the events, which are counted and thrown away. It takes Headwater's settings. */
final class BareDriver {
    /** How many items it asks Cosmos DB for. */
    static final String PAGE_SETTING = "bare.page";

    private static final int PAGE = 2000;

    private BareDriver() {}

    static Feed open(Map<String, String> config) {
        if (config.containsKey("mongodb.uri")) {
            return new MongoDb(config);
        }
        return config.containsKey("cosmos.endpoint") ? new CosmosDb(config) : new Neo4j(config);
    }

    private static final class MongoDb implements Feed {
        private final MongoClient client;
        private final MongoCollection<RawBsonDocument> collection;
        private final String startTime;
        private MongoCursor<RawBsonDocument> cursor;

        MongoDb(Map<String, String> config) {
            String[] names = config.get("mongodb.include").split("\\.", 2);
            client = MongoClients.create(config.get("mongodb.uri"));
            collection = client.getDatabase(names[0]).getCollection(names[1], RawBsonDocument.class);
            startTime = config.get("start.time");
        }

        @Override
        public void read(Tally tally) {
            if (cursor == null) {
                cursor = startTime == null
                        ? collection.find().batchSize(PAGE).cursor()
                        : collection
                                .watch()
                                .startAtOperationTime(new BsonTimestamp(
                                        (int) Instant.parse(startTime).getEpochSecond(), 0))
                                .batchSize(PAGE)
                                .withDocumentClass(RawBsonDocument.class)
                                .cursor();
            }
            for (RawBsonDocument raw = cursor.tryNext();
                    raw != null;
                    raw = cursor.available() > 0 ? cursor.next() : null) {
                tally.add(tally.events());
            }
        }

        @Override
        public void close() {
            cursor.close();
            client.close();
        }
    }

    private static final class CosmosDb implements Feed {
        private final Map<String, String> config;
        private final int pageItems;
        private CosmosAsyncClient client;
        private CosmosAsyncContainer container;
        private CosmosChangeFeedRequestOptions options =
                CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(FeedRange.forFullRange());

        CosmosDb(Map<String, String> config) {
            this.config = config;
            this.pageItems = Integer.parseInt(config.getOrDefault(PAGE_SETTING, Integer.toString(PAGE)));
        }

        /** Within the count, as a task's connecting is. */
        private void connect() {
            client = new CosmosClientBuilder()
                    .endpoint(config.get("cosmos.endpoint"))
                    .key(config.get("cosmos.key"))
                    .gatewayMode()
                    .buildAsyncClient();
            container = client.getDatabase(config.get("cosmos.database")).getContainer(config.get("cosmos.include"));
        }

        @Override
        public void read(Tally tally) {
            if (client == null) {
                connect();
            }
            FeedResponse<JsonNode> page = container
                    .queryChangeFeed(options.setMaxItemCount(pageItems), JsonNode.class)
                    .byPage()
                    .next()
                    .block();
            page.getResults().forEach(item -> tally.add(tally.events()));
            options = CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(page.getContinuationToken());
        }

        @Override
        public void close() {
            client.close();
        }
    }

    private static final class Neo4j implements Feed {
        private final Driver driver;

        Neo4j(Map<String, String> config) {
            driver = GraphDatabase.driver(
                    config.get("neo4j.uri"),
                    AuthTokens.basic(config.get("neo4j.username"), config.get("neo4j.password")));
        }

        @Override
        public void read(Tally tally) {
            try (Session session = driver.session()) {
                String earliest = session.run("CALL db.cdc.earliest() YIELD id")
                        .single()
                        .get(0)
                        .asString();
                Result changes = session.run(
                        "CALL db.cdc.query($from, []) YIELD id, txId, seq, metadata, event", Map.of("from", earliest));
                changes.forEachRemaining(change -> tally.add(tally.events()));
            }
        }

        @Override
        public void close() {
            driver.close();
        }
    }
}
