package io.headwater.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoServerException;
import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.client.ServerRelease;
import io.headwater.mongodb.client.ShardRemovals;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.stream.StreamPipeline;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.config.KeyCheck;
import io.headwater.record.config.RecordConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/** Makes the requests that a task would, and reports each failure on the setting that can fix it. */
final class MongoValidator {
    private final MongoConnection connection;
    private final MongoConfig settings;
    private final ConfigProblems problems = new ConfigProblems();

    /** The collections that keep pre-images, by database. */
    private final Map<String, List<Table>> withImages = new HashMap<>();

    private List<Table> tables = List.of();

    private MongoValidator(MongoConnection connection) {
        this.connection = connection;
        this.settings = connection.settings;
    }

    static List<ConfigProblem> run(MongoConfig settings) {
        try (MongoConnection connection = new MongoConnection(settings, MongoDatabaseSource.SERVER_SELECTION)) {
            MongoValidator validator = new MongoValidator(connection);
            validator.checkServer();
            if (validator.problems.isEmpty()) {
                validator.checkPipeline();
                validator.checkKeys();
                validator.checkImages();
            }
            if (validator.problems.isEmpty()) {
                new MongoTaskTrial(connection).run(validator.example()).ifPresent(validator.problems::add);
            }
            return validator.problems.list();
        }
    }

    private void checkServer() {
        connection.transactionsProblem().ifPresent(problems::add);
        if (!connection.isSharded() && !connection.hello().containsKey("setName")) {
            problems.add(MongoConfig.URI, MongoErrors.STANDALONE);
        } else if (!connection.isAtLeast(ServerRelease.V6_0)) {
            problems.add(MongoConfig.URI, "Headwater needs MongoDB 6.0 or later. Upgrade the server.");
        } else {
            checkAccess(
                    settings.namespaces.onlyDatabase(),
                    settings.namespaces.onlyCollection(),
                    List.of("find", "changeStream"),
                    this::checkStream);
            if (problems.isEmpty()) {
                checkAccess(
                        settings.namespaces.onlyDatabase(),
                        null,
                        List.of("listCollections"),
                        () -> tables = connection.tables());
            }
            checkAccess(
                    "config",
                    "collections",
                    List.of("find"),
                    () -> connection.shardKey(new Table("any", "collection")));
            if (!connection.isAtLeast(ServerRelease.V8_0)) {
                checkAccess("config", "changelog", List.of("find"), new ShardRemovals(connection)::latest);
            }
        }
    }

    private void checkStream() {
        Table only = settings.namespaces.onlyTable();
        if (only != null && connection.views.isView(only)) {
            problems.add(
                    MongoConfig.INCLUDE,
                    only + " is a view or a time series, and MongoDB has no change stream for either."
                            + " Include regular collections, such as those that a view reads from.");
        } else {
            StreamPipeline.watch(connection, List.of()).tryOut();
        }
    }

    private void checkAccess(
            @Nullable String database, @Nullable String collection, List<String> actions, Runnable attempt) {
        try {
            attempt.run();
        } catch (MongoServerException e) {
            if (!MongoErrors.isDenial(e)) {
                throw e;
            }
            Document resource = new Document("db", Objects.requireNonNullElse(database, ""))
                    .append("collection", Objects.requireNonNullElse(collection, ""));
            problems.add(MongoConfig.URI, Privileges.fix(connection, resource, actions));
        }
    }

    /** A captured collection, or else a name that the user may read. */
    private Table example() {
        return tables.isEmpty()
                ? new Table(
                        Objects.requireNonNullElse(settings.namespaces.onlyDatabase(), "headwater"),
                        Objects.requireNonNullElse(settings.namespaces.onlyCollection(), "headwater"))
                : tables.get(0);
    }

    /** Runs the pipeline on no documents, so that the server's error message can quote only the pipeline. */
    private void checkPipeline() {
        if (settings.pipeline.isEmpty()) {
            return;
        }
        Table table = example();
        List<BsonDocument> stages = new ArrayList<>(List.of(
                BsonDocument.parse("{$limit: 1}"),
                BsonDocument.parse("{$skip: 1}"),
                MongoLookup.asEvent(table, "insert", List.of())));
        stages.addAll(settings.pipeline.forRows());
        try {
            connection.collection(table).aggregate(stages).first();
        } catch (MongoCommandException e) {
            problems.add(MongoConfig.PIPELINE, "The server refuses the pipeline: " + e.getErrorMessage());
        }
    }

    private void checkKeys() {
        boolean deletes = settings.shared.operations().contains(Operation.DELETE);
        for (Table table : connection.isSharded() || settings.records.hasKeyFields() ? tables : List.<Table>of()) {
            settings.shardKeyProblem(table, connection.shardKey(table)).ifPresent(problems::add);
            List<List<String>> shardKey =
                    connection.shardKey(table).stream().map(DocumentKey::steps).toList();
            KeyCheck check = new KeyCheck(settings.records, table, shardKey);
            check.checkNotHidden("shard key", problems);
            problems.addIf(
                    check.needsOldState(path -> path.get(0).equals("_id"))
                            && (deletes || settings.records.keyUnique())
                            && (settings.pipeline.withholdsPreImages() || lacksPreImages(table)),
                    RecordConfig.KEY_FIELDS,
                    "A delete in " + table + " would not have these fields. Run " + enableImages(table)
                            + ", and test fullDocumentBeforeChange wherever mongodb.pipeline tests fullDocument; or key by fields of _id;"
                            + " or leave delete out of operations.");
        }
    }

    private void checkImages() {
        if (settings.shared.requiresImages()) {
            tables.stream()
                    .filter(table -> !settings.records.outbox().has(table) && lacksPreImages(table))
                    .findFirst()
                    .ifPresent(table -> problems.add(
                            HeadwaterConfig.ON_IMAGE_MISSING,
                            table + " keeps no images. Run " + enableImages(table)
                                    + " for each captured collection, or remove this."));
        }
    }

    private static String enableImages(Table table) {
        return "db.runCommand({collMod: " + Privileges.quoted(table.name())
                + ", changeStreamPreAndPostImages: {enabled: true}})";
    }

    private boolean lacksPreImages(Table table) {
        checkAccess(
                table.database(),
                null,
                List.of("listCollections"),
                () -> withImages.computeIfAbsent(
                        table.database(), name -> connection.tablesWith(name, MongoConnection.KEEPS_IMAGES)));
        List<Table> known = withImages.get(table.database());
        return known != null && !known.contains(table);
    }
}
