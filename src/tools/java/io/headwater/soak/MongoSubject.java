package io.headwater.soak;

import com.mongodb.MongoNamespace;
import com.mongodb.WriteConcern;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.RenameCollectionOptions;
import com.mongodb.client.model.ReplaceOptions;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Mongod;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Proxy;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.types.Binary;

/** A real replica set of three. Rows are replaced, since a looked-up update may show a later state and so can't be counted. */
final class MongoSubject implements Subject {
    private final MongoDeployment mongo = MongoDeployment.own()
            .arguments("--oplogSize", "1", "--syncdelay", "2", "--slowms", "10000")
            .replicaSet(3);
    private final Socks socks =
            new Socks(mongo.processes().stream().map(Mongod::port).toList());
    private final MongoDatabase database = mongo.client().getDatabase("soak").withWriteConcern(WriteConcern.MAJORITY);
    private final MongoCollection<Document> collection = database.getCollection("rows");

    @Override
    public String name() {
        return "mongodb";
    }

    @Override
    public Feed feed() {
        return Feed.EVERY_CHANGE;
    }

    @Override
    public Map<String, String> config() {
        // Short timeouts keep a black hole from costing a minute.
        return Map.of(
                "connector.class",
                "io.headwater.mongodb.MongoDbSourceConnector",
                "mongodb.include",
                "soak.rows",
                "mongodb.uri",
                mongo.uri() + "&socketTimeoutMS=8000&connectTimeoutMS=4000&heartbeatFrequencyMS=2000&proxyHost="
                        + Ports.HOST + "&proxyPort=" + socks.port());
    }

    /** Without pre-images, a delete tells no other field. */
    @Override
    public String otherKey() {
        return "_id";
    }

    @Override
    public List<Row> rows() {
        return collection.find().map(Row::of).into(new ArrayList<>());
    }

    @Override
    public void insert(List<Row> rows) {
        collection.insertMany(documents(rows));
    }

    @Override
    public void write(Row row) {
        collection.replaceOne(Filters.eq(row.name()), document(row), new ReplaceOptions().upsert(true));
    }

    @Override
    public void delete(List<String> rows) {
        collection.deleteMany(Filters.in("_id", rows));
    }

    @Override
    public Set<Effect> drop(List<Row> rows) {
        collection.drop();
        insert(rows);
        return Set.of();
    }

    /** As {@code mongorestore --drop} does it. */
    @Override
    public Set<Effect> restore(List<Row> rows) {
        collection.drop();
        database.createCollection("rows");
        insert(rows);
        return Set.of(Effect.CLEAR);
    }

    /** The other collection replaces this one, or takes its name once this one has been renamed away. */
    @Override
    public Set<Effect> rename(List<Row> rows, Random random) {
        RenameCollectionOptions replacing = new RenameCollectionOptions().dropTarget(true);
        MongoCollection<Document> staging = database.getCollection("staging");
        staging.insertMany(documents(rows));
        boolean away = random.nextBoolean();
        if (away) {
            collection.renameCollection(new MongoNamespace("soak", "archive"), replacing);
        }
        staging.renameCollection(collection.getNamespace(), replacing);
        return away ? Set.of(Effect.SNAPSHOT, Effect.CLEAR) : Set.of(Effect.SNAPSHOT);
    }

    /** Really rolls the oplog over. It is cut back only as far as the last checkpoint, and no member may fall off it. */
    @Override
    public Set<Effect> losePosition(Runnable writes) {
        awaitAllMembers();
        socks.proxies().forEach(Proxy::cut);
        writes.run();
        MongoCollection<Document> oplog = mongo.client().getDatabase("local").getCollection("oplog.rs");
        MongoCollection<Document> filler = database.getCollection("filler").withWriteConcern(WriteConcern.W3);
        BsonTimestamp last = time(oplog.find().sort(new Document("$natural", -1)));
        Wait.forThis("the oplog to roll over").ignoreExceptions().until(() -> {
            filler.insertOne(new Document("filler", new Binary(new byte[400_000])));
            return time(oplog.find()).compareTo(last) > 0;
        });
        socks.proxies().forEach(Proxy::heal);
        return Set.of(Effect.SNAPSHOT, Effect.GAP);
    }

    /** The primary stops in order. It is slow to come back, so the soak goes on meanwhile with the other two. */
    @Override
    public void restart() {
        awaitAllMembers();
        Program primary = primary().program();
        primary.stop();
        primary.start();
    }

    @Override
    public void elect(Random random) {
        int choice = random.nextInt(2);
        Wait.forThis("an election").ignoreExceptions().until(() -> {
            List<Mongod> candidates = secondaries();
            return command(candidates.get(choice % candidates.size()), new Document("replSetStepUp", 1)) != null;
        });
    }

    @Override
    public void cut(Duration time) {
        socks.proxies().forEach(Proxy::cut);
        Wait.sleep(time);
        socks.proxies().forEach(Proxy::heal);
    }

    @Override
    public void blackHole(Duration time) {
        socks.proxies().forEach(Proxy::blackHole);
        Wait.sleep(time);
        socks.proxies().forEach(Proxy::heal);
    }

    /** Reads are slow, and then refused as by the server's rate limiter. */
    @Override
    public void throttle(Duration time) {
        Mongod primary = primary();
        command(primary, Document.parse("""
                {configureFailPoint: 'failCommand', mode: 'alwaysOn', data: {appName: 'headwater',
                  failCommands: ['getMore', 'aggregate', 'find'], blockConnection: true, blockTimeMS: 200, errorCode: 462}}"""));
        Wait.sleep(time);
        command(primary, Document.parse("{configureFailPoint: 'failCommand', mode: 'off'}"));
    }

    @Override
    public void close() {
        try (mongo) {
            socks.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitAllMembers() {
        Wait.forThis("all three members")
                .ignoreExceptions()
                .until(() -> secondaries().size() == 2);
    }

    private Mongod primary() {
        return Wait.forThis("a primary")
                .ignoreExceptions()
                .until(() -> members("PRIMARY").get(0), Objects::nonNull);
    }

    private List<Mongod> secondaries() {
        return members("SECONDARY");
    }

    /** The primary is asked, since a member that is starting would keep its own answer waiting. */
    private List<Mongod> members(String state) {
        Document status = mongo.client().getDatabase("admin").runCommand(new Document("replSetGetStatus", 1));
        List<String> addresses = status.getList("members", Document.class).stream()
                .filter(member -> member.getString("stateStr").equals(state))
                .map(member -> member.getString("name"))
                .toList();
        return mongo.processes().stream()
                .filter(member -> addresses.contains(member.address()))
                .toList();
    }

    private static Document command(Mongod member, Document command) {
        try (MongoClient client = member.connect()) {
            return client.getDatabase("admin").runCommand(command);
        }
    }

    private static BsonTimestamp time(FindIterable<Document> oplog) {
        return oplog.projection(new Document("ts", 1)).first().get("ts", BsonTimestamp.class);
    }

    private static List<Document> documents(List<Row> rows) {
        return rows.stream().map(MongoSubject::document).toList();
    }

    /** A replacement that is tried again changes nothing only if its bytes are the stored ones, which begin with the id. */
    private static Document document(Row row) {
        Document document = new Document("_id", row.name());
        document.putAll(row.fields());
        return document;
    }
}
