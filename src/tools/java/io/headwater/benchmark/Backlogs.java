package io.headwater.benchmark;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;

/** A real MongoDB, and the writes that contenders then read from it. */
final class Backlogs implements AutoCloseable {
    private final MongoDeployment mongo =
            MongoDeployment.own().arguments("--oplogSize", "2048").replicaSet(1);
    private final Map<String, Instant> starts = new HashMap<>();

    String uri() {
        return mongo.uri();
    }

    LoopingProxy loopingProxy() {
        return new LoopingProxy(mongo.port());
    }

    MongoCollection<Document> collection(String name) {
        return mongo.client().getDatabase(Contender.DATABASE).getCollection(name);
    }

    /** The time from which a stream gives this shape's backlog. It is written at the first call. */
    Instant inserts(Shape shape) {
        return inserts(shape.collection(), shape, shape.backlog);
    }

    Instant inserts(String collection, Shape shape, int documents) {
        return starts.computeIfAbsent(collection, key -> {
            Instant start = nextSecond();
            insert(collection, shape, 0, documents);
            return start;
        });
    }

    void insert(String collection, Shape shape, int from, int to) {
        int batch = shape == Shape.LARGE ? 50 : 5000;
        for (int first = from; first < to; first += batch) {
            collection(collection)
                    .insertMany(IntStream.range(first, Math.min(to, first + batch))
                            .mapToObj(shape::document)
                            .toList());
        }
    }

    /** Sets one field in each of the first documents, and returns the time from which a stream gives that. */
    Instant update(String collection, int documents) {
        return update(collection, documents, "delivered");
    }

    Instant update(String collection, int documents, String state) {
        Instant start = nextSecond();
        collection(collection).updateMany(Filters.lt("_id", Shape.id(documents)), Updates.set("state", state));
        return start;
    }

    long cpuNanos() {
        ProcessHandle server = mongo.processes().get(0).program().handle();
        return server.info().totalCpuDuration().orElseThrow().toNanos();
    }

    /**
     * In a collection and in the oplog, as the storage engine counts them. The server's own count of examined documents
     * leaves out most of a stream's scan, and the lookups that a stream makes itself.
     */
    long documentsExamined(String collection) {
        return reads(collection(collection))
                + reads(mongo.client().getDatabase("local").getCollection("oplog.rs"));
    }

    private static long reads(MongoCollection<Document> collection) {
        Document calls = collection
                .aggregate(List.of(Document.parse("{$collStats: {storageStats: {}}}")))
                .first()
                .getEmbedded(List.of("storageStats", "wiredTiger", "cursor"), Document.class);
        return Stream.of("next calls", "search calls", "search near calls")
                .mapToLong(name -> calls.get(name, Number.class).longValue())
                .sum();
    }

    /** Has the server write out now what it would otherwise write during a measurement. */
    void checkpoint() {
        mongo.client().getDatabase("admin").runCommand(new Document("fsync", 1));
    }

    /** Start times are whole seconds, so earlier writes are left behind in the one before. */
    static Instant nextSecond() {
        Instant next = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 1);
        Wait.sleep(Duration.between(Instant.now(), next).plusMillis(20));
        return next;
    }

    @Override
    public void close() {
        mongo.close();
    }
}
