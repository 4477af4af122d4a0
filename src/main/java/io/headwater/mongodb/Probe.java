package io.headwater.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoServerException;
import io.headwater.engine.config.Problem;
import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** Connects, and finds what would stop the connector. */
final class Probe {
    private static final int WIRE_VERSION_OF_7_0 = 21;
    private static final int WIRE_VERSION_OF_8_0 = 25;

    private final Server server;
    private final MongoSettings settings;
    private final List<Problem> problems = new ArrayList<>();

    /** By database. */
    private final Map<String, List<Table>> withImages = new HashMap<>();

    private Probe(Server server) {
        this.server = server;
        this.settings = server.settings;
    }

    static List<Problem> run(MongoSettings settings) {
        try (Server server = new Server(settings, Deployment.SERVER_SELECTION)) {
            Probe probe = new Probe(server);
            probe.checkServer();
            if (probe.problems.isEmpty()) {
                probe.checkPipeline();
                probe.checkKeys();
            }
            return probe.problems;
        }
    }

    private void checkServer() {
        if (!server.isSharded() && !server.hello().containsKey("setName")) {
            problems.add(new Problem(MongoSettings.URI, Errors.STANDALONE));
        } else if (server.hello().getNumber("maxWireVersion").intValue() < WIRE_VERSION_OF_7_0) {
            problems.add(new Problem(MongoSettings.URI, "Headwater needs MongoDB 7.0 or later. Upgrade the server."));
        } else {
            checkAccess(
                    settings.namespaces.onlyDatabase(),
                    settings.namespaces.onlyCollection(),
                    List.of("find", "changeStream"),
                    this::checkStream);
            checkAccess(
                    "config", "collections", List.of("find"), () -> server.shardKey(new Table("any", "collection")));
            if (server.hello().getNumber("maxWireVersion").intValue() < WIRE_VERSION_OF_8_0) {
                checkAccess("config", "changelog", List.of("find"), new ShardRemovals(server)::latest);
            }
        }
    }

    private void checkStream() {
        Table only = settings.namespaces.onlyTable();
        if (only != null && server.isView(only)) {
            problems.add(new Problem(
                    MongoSettings.INCLUDE,
                    only + " is a view or a time series, and MongoDB has no change stream for either."
                            + " Include ordinary collections, such as those that a view reads from."));
        } else {
            StreamPipeline.watch(server, List.of()).cursor().close();
        }
    }

    private void checkAccess(
            @Nullable String database, @Nullable String collection, List<String> actions, Runnable attempt) {
        try {
            attempt.run();
        } catch (MongoServerException e) {
            if (e.getCode() != Errors.UNAUTHORIZED) {
                throw e;
            }
            Document resource = new Document("db", Objects.requireNonNullElse(database, ""))
                    .append("collection", Objects.requireNonNullElse(collection, ""));
            problems.add(new Problem(MongoSettings.URI, Privileges.remedy(server, resource, actions)));
        }
    }

    /** On a collection that does not exist, so that the server's message can quote only the pipeline. */
    private void checkPipeline() {
        if (settings.pipeline.isEmpty()) {
            return;
        }
        String database = Objects.requireNonNullElse(settings.namespaces.onlyDatabase(), "headwater");
        Table table =
                new Table(database, Objects.requireNonNullElse(settings.namespaces.onlyCollection(), "headwater"));
        List<BsonDocument> stages = new ArrayList<>(
                List.of(BsonDocument.parse("{$match: {_id: {$in: []}}}"), Lookup.asEvent(table, "insert", List.of())));
        stages.addAll(settings.pipeline.forRows());
        try {
            server.collection(table).aggregate(stages).first();
        } catch (MongoCommandException e) {
            problems.add(
                    new Problem(MongoSettings.PIPELINE, "The server refuses the pipeline: " + e.getErrorMessage()));
        }
    }

    private void checkKeys() {
        boolean deletes = settings.shared.operations().contains(Operation.DELETE);
        for (Table table : server.isSharded() || settings.records.hasKeyFields() ? server.tables() : List.<Table>of()) {
            settings.shardKeyProblem(table, server.shardKey(table)).ifPresent(problems::add);
            List<List<String>> shardKey =
                    server.shardKey(table).stream().map(DocumentKey::steps).toList();
            if (shardKey.stream().anyMatch(path -> settings.records.hides(table, path))) {
                problems.add(new Problem(
                        "fields.exclude",
                        "The shard key of " + table + " is part of every record's key, so"
                                + " it cannot be hidden. Leave its fields out of the fields.* rules."));
            }
            boolean inIdentity = settings.records.keyFields(table).stream()
                    .allMatch(path -> path.get(0).equals("_id") || shardKey.contains(path));
            if (!inIdentity
                    && (deletes || settings.records.keyUnique())
                    && (settings.pipeline.withholdsPreImages() || lacksPreImages(table))) {
                problems.add(new Problem(
                        RecordSettings.KEY_FIELDS,
                        "A delete in " + table + " would not have these fields. Run"
                                + " db.runCommand({collMod: " + Privileges.quoted(table.name())
                                + ", changeStreamPreAndPostImages: {enabled: true}}),"
                                + " and test fullDocumentBeforeChange wherever mongodb.pipeline tests fullDocument; or key by fields of _id;"
                                + " or leave delete out of operations."));
            }
        }
    }

    private boolean lacksPreImages(Table table) {
        checkAccess(
                table.database(),
                null,
                List.of("listCollections"),
                () -> withImages.computeIfAbsent(table.database(), server::tablesWithImages));
        List<Table> known = withImages.get(table.database());
        return known != null && !known.contains(table);
    }
}
