package io.headwater.soak;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.bson.Document;

/** A real replica set of three. Rows are replaced, since a looked-up update may show a later state and so can't be counted. */
final class MongoSubject implements Subject {
    private final MongoDeployment mongo = MongoDeployment.own().replicaSet(3);
    private final Socks socks =
            new Socks(mongo.processes().stream().map(Mongod::port).toList());
    private final MongoCollection<Document> collection =
            mongo.client().getDatabase("soak").getCollection("rows").withWriteConcern(WriteConcern.MAJORITY);

    @Override
    public String name() {
        return "mongodb";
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

    @Override
    public void load(List<String> rows) {
        collection.insertMany(rows.stream().map(row -> document(row, 0)).toList());
    }

    @Override
    public void write(String row, long version) {
        collection.replaceOne(Filters.eq(row), document(row, version), new ReplaceOptions().upsert(true));
    }

    @Override
    public void delete(String row) {
        collection.deleteOne(Filters.eq(row));
    }

    /** The primary stops in order. It is slow to come back, so the soak goes on meanwhile with the other two. */
    @Override
    public void restart() {
        Wait.forThis("all three members")
                .ignoreExceptions()
                .until(() -> secondaries().size() == 2);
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

    private static Document document(String row, long version) {
        return new Document("_id", row).append("name", row).append("version", version);
    }
}
