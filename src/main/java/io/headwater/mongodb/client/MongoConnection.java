package io.headwater.mongodb.client;

import com.mongodb.ClientSessionOptions;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import io.headwater.config.ConfigProblem;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.transaction.TransactionConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** The driver's client, and the queries about the deployment as a whole: its time, collections and shard keys. */
public final class MongoConnection implements AutoCloseable {
    public static final Bson KEEPS_IMAGES = Filters.eq("options.changeStreamPreAndPostImages.enabled", true);

    public final MongoClient client;
    public final SplitStage splitStage = new SplitStage();
    public final MongoConfig settings;
    public final Views views;
    public final CollectionUuids uuids;
    private final AbortableMongoClient abortable;
    private final Map<Table, CatalogKey> shardKeys = new ConcurrentHashMap<>();
    private volatile @Nullable BsonDocument hello;

    public MongoConnection(MongoConfig settings, Duration serverSelection) {
        this.settings = settings;
        DriverSettings driver = new DriverSettings(settings);
        this.abortable = new AbortableMongoClient(
                driver.forClient(serverSelection, new AwsWebIdentity(System.getenv(), System::nanoTime)),
                driver::forSocket);
        this.client = abortable.client;
        this.views = new Views(client);
        this.uuids = new CollectionUuids(this);
    }

    BsonDocument command(String name) {
        return client.getDatabase("admin").runCommand(new BsonDocument(name, new BsonInt32(1)), BsonDocument.class);
    }

    public BsonDocument hello() {
        BsonDocument known = hello;
        if (known == null) {
            known = command("hello");
            hello = known;
        }
        return known;
    }

    public boolean isAtLeast(ServerRelease release) {
        return hello().getNumber("maxWireVersion").intValue() >= release.wireVersion;
    }

    public boolean isSharded() {
        return new BsonString("isdbgrid").equals(hello().get("msg"));
    }

    public Optional<ConfigProblem> transactionsProblem() {
        return settings.records.transactions().enabled() && isSharded()
                ? Optional.of(new ConfigProblem(
                        TransactionConfig.RECORD_TRANSACTIONS,
                        "On a sharded cluster a transaction's changes are interleaved with others, and nothing tells when the"
                                + " last shard's have come. Use a replica set. Or remove record.transactions."))
                : Optional.empty();
    }

    /** The time of the primary's latest write, which is no earlier than anything that any member has shown. */
    public BsonTimestamp now() {
        // Atlas's shared tiers leave the time out of some replies, such as ping's. Each of these three is late enough.
        BsonDocument reply = command("hello");
        BsonDocument none = new BsonDocument();
        return Stream.of(
                        reply.get("operationTime"),
                        reply.getDocument("lastWrite", none)
                                .getDocument("opTime", none)
                                .get("ts"),
                        reply.getDocument("$clusterTime", none).get("clusterTime"))
                .filter(BsonTimestamp.class::isInstance)
                .map(BsonTimestamp.class::cast)
                .findFirst()
                .orElseThrow(() -> SourceException.fatal(MongoErrors.STANDALONE));
    }

    /** A session whose reads wait until the member that serves them has reached {@code time}. */
    public ClientSession sessionAfter(BsonTimestamp time) {
        ClientSession session = client.startSession(
                ClientSessionOptions.builder().causallyConsistent(true).build());
        session.advanceOperationTime(time);
        return session;
    }

    public MongoCollection<RawBsonDocument> collection(Table table) {
        return client.getDatabase(table.database()).getCollection(table.name(), RawBsonDocument.class);
    }

    /** Watches a collection; without one, a database; without that, the deployment. */
    public ChangeStream watch(@Nullable String database, @Nullable String collection, List<BsonDocument> stages) {
        return new ChangeStream(abortable.client, database, collection, stages);
    }

    public long estimatedRows(Table table) {
        return collection(table).withReadConcern(ReadConcern.LOCAL).estimatedDocumentCount();
    }

    /** The captured collections. Views and time series have no change stream. */
    public List<Table> tables() {
        String only = settings.namespaces.onlyDatabase();
        List<Table> tables = new ArrayList<>();
        for (String database :
                only != null ? List.of(only) : client.listDatabaseNames().into(new ArrayList<>())) {
            if (!Set.of("admin", "config", "local").contains(database)) {
                client.getDatabase(database)
                        .listCollectionNames()
                        .authorizedCollections(true)
                        .filter(new Document("type", "collection"))
                        .forEach(name -> tables.add(new Table(database, name)));
            }
        }
        return tables.stream()
                .filter(settings.namespaces::captures)
                .sorted(Comparator.comparing(Table::qualifiedName))
                .toList();
    }

    /** Whether a captured collection's catalog entry matches. True also if the user may not list collections. */
    public boolean mayCapture(Bson entry) {
        return MongoErrors.unlessRefused(
                () -> tables().stream()
                        .map(Table::database)
                        .distinct()
                        .flatMap(database -> tablesWith(database, entry).stream())
                        .anyMatch(settings.namespaces::captures),
                true);
    }

    /** The collections whose catalog entries match. Needs the privilege listCollections. */
    public List<Table> tablesWith(String database, Bson entry) {
        return client.getDatabase(database)
                .listCollections()
                .filter(entry)
                .map(found -> new Table(database, found.getString("name")))
                .into(new ArrayList<>());
    }

    /** The paths of a collection's shard key, except those within {@code _id}. */
    public List<String> shardKey(Table table) {
        return isSharded() ? catalogKey(table).outsideId : List.of();
    }

    /** All of its paths, in their order. */
    public List<String> shardKeyPattern(Table table) {
        return isSharded() ? catalogKey(table).pattern : List.of();
    }

    private record CatalogKey(List<String> pattern, List<String> outsideId) {}

    private CatalogKey catalogKey(Table table) {
        return shardKeys.computeIfAbsent(table, absent -> {
            BsonDocument entry = shardedEntry(table);
            BsonDocument key = entry == null ? new BsonDocument() : entry.getDocument("key");
            return new CatalogKey(List.copyOf(key.keySet()), outsideId(key));
        });
    }

    /** Null unless the collection is sharded. */
    @Nullable
    BsonDocument shardedEntry(Table table) {
        return collection(new Table("config", "collections"))
                .withReadPreference(ReadPreference.primary())
                .find(Filters.eq(table.qualifiedName()))
                .first();
    }

    public static List<String> outsideId(BsonDocument shardKey) {
        return shardKey.keySet().stream()
                .filter(path -> !DocumentKey.isWithinId(path))
                .sorted()
                .toList();
    }

    public void forgetShardKey(Table table) {
        shardKeys.remove(table);
    }

    /**
     * The excluded paths that the server can drop. Shard keys are read from documents, and a number in a path may be a
     * list index, so those cases are left to the engine, which filters everything in any case.
     */
    public List<String> droppedPaths() {
        return settings.records.excludedPaths().stream()
                .filter(path -> !isSharded() && !path.get(0).equals("_id"))
                .filter(path -> path.stream().allMatch(name -> name.matches("[\\p{L}_][\\p{L}\\p{N}_ -]*")))
                .map(path -> String.join(".", path))
                .toList();
    }

    @Override
    public void close() {
        closeAfter(() -> {});
    }

    /** See {@link AbortableMongoClient#close}. */
    public void closeAfter(Runnable cleanup) {
        abortable.close(cleanup);
    }
}
