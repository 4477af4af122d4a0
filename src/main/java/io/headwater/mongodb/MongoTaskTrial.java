package io.headwater.mongodb;

import com.mongodb.MongoServerException;
import com.mongodb.client.ClientSession;
import io.headwater.config.ConfigProblem;
import io.headwater.config.Start;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.client.ServerRelease;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.mongodb.stream.GapCheck;
import io.headwater.mongodb.stream.ImageFilter;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.spi.Feed;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonNull;

/**
 * Makes each kind of request that a task makes, through the task's own code. A hosted service can refuse a stage or an
 * option to a user who has every privilege.
 */
final class MongoTaskTrial {
    private static final int BYTES = 1 << 20;

    private final MongoConnection connection;
    private final MongoSplitSource source;

    MongoTaskTrial(MongoConnection connection) {
        this.connection = connection;
        MongoSplitId first = connection.settings.splitIds().get(0);
        this.source = new MongoSplitSource(connection, first, new HashSet<>());
    }

    /** The first request that the server refuses. {@code table} is a captured collection, which need not exist. */
    Optional<ConfigProblem> run(Table table) {
        Map<String, Runnable> requests = new LinkedHashMap<>();
        requests.put("a snapshot's reads of " + table, () -> snapshot(table));
        requests.put("the change stream, with the connector's stages and options", this::stream);
        requests.put("the stream that checks a position for gaps", () -> GapCheck.tryOut(connection));
        if (connection.settings.shared.operations().contains(Operation.UPDATE)
                && (connection.settings.needsDocument(table) || !connection.isAtLeast(ServerRelease.V6_1))) {
            requests.put("the lookup of an updated document by collectionUUID", () -> lookUp(table));
        }
        if (connection.settings.pipeline.isView()) {
            requests.put(
                    "the query that filters images by mongodb.pipeline", () -> ImageFilter.tryOut(connection, table));
        }
        for (Map.Entry<String, Runnable> request : requests.entrySet()) {
            try {
                request.getValue().run();
            } catch (MongoServerException e) {
                if (MongoErrors.isOutage(e)) {
                    throw e;
                }
                return Optional.of(new ConfigProblem(
                        MongoConfig.URI,
                        "A task would fail at " + request.getKey() + ". "
                                + MongoErrors.classify(e).getMessage()));
            }
        }
        return Optional.empty();
    }

    private void snapshot(Table table) {
        source.plan(table, 2);
        source.read(table, IdRange.ALL.text(), "", 1, BYTES);
    }

    private void stream() {
        try (Feed feed = source.openFeed(source.start(new Start.Now()).text())) {
            feed.poll(BYTES);
        }
    }

    /** No collection has this UUID, which a server that takes the option says with an error that lookups expect. */
    private void lookUp(Table table) {
        DocumentKey key = DocumentKey.ofEvent(BsonSlice.of(new BsonDocument("_id", BsonNull.VALUE)));
        try (ClientSession session = connection.sessionAfter(connection.now())) {
            new MongoLookup(connection)
                    .forUpdates(session, table, new BsonBinary(UUID.randomUUID()), List.of(key), BYTES);
        }
    }
}
