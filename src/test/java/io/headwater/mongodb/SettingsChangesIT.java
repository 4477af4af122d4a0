package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings change while the connector runs or is stopped, idle or busy. It never stops, and loses and repeats nothing. */
class SettingsChangesIT {
    private static final String INCLUDE = "mongodb.include";
    private static final String EXCLUDE = "mongodb.exclude";
    private static final String OPERATIONS = "operations";
    private static final String PIPELINE = "mongodb.pipeline";
    private static final String STREAMS = "mongodb.streams";
    private static final String IMAGES = "images";
    private static final List<String> KINDS = List.of(INCLUDE, EXCLUDE, OPERATIONS, PIPELINE, STREAMS, IMAGES);
    private static final String EVEN = "{$match: {'documentKey._id': {$mod: [2, 0]}}}";
    private static final String ODD = "{$match: {'documentKey._id': {$mod: [2, 1]}}}";

    private record Write(String table, String op, int id) {}

    private final Capture capture = new Capture();
    private final String shop = capture.name;
    private final String crm = capture.name + "crm";
    private final List<String> tables = List.of(shop + ".orders", shop + ".items", crm + ".people");
    private final Map<String, List<String>> choices = Map.of(
            INCLUDE, List.of("", shop + ".*", tables.get(0), tables.get(1), crm + ".*", shop + ".orders," + crm + ".*"),
            EXCLUDE, List.of("", tables.get(0), tables.get(1), tables.get(2)),
            OPERATIONS, List.of("c,u,d", "c", "u,d", "c,d"),
            PIPELINE, List.of("", EVEN, ODD, "{$unset: 'fullDocument.absent'}"),
            STREAMS, List.of("1", "2", "3"));
    private final TopicReader topics = Stack.broker().read(Pattern.compile(shop + "[.]" + shop + ".*"));
    private final List<Write> written = new ArrayList<>();
    private final Set<Write> owed = new HashSet<>();

    /** The writes that some settings have taken, of those that were in force at the write or came after it. */
    private final Set<Write> allowed = new HashSet<>();

    private final Set<String> withImages = new HashSet<>();
    private final List<String> history = new ArrayList<>();
    private Map<String, String> settings =
            Map.of(INCLUDE, "", EXCLUDE, "", OPERATIONS, "c,u,d", PIPELINE, "", STREAMS, "1");
    private int ids;

    @AfterEach
    void close() {
        topics.close();
        capture.close();
        capture.mongo.client().getDatabase(crm).drop();
    }

    @Test
    void aNarrowerScopeAnotherCollectionAndAFilterThatHidesTheLastChange() {
        start();
        change(Map.of(INCLUDE, shop + ".*"), false, false);
        change(Map.of(EXCLUDE, tables.get(1)), true, false);
        change(Map.of(INCLUDE, tables.get(0), EXCLUDE, ""), false, true);
        change(Map.of(INCLUDE, tables.get(1)), false, false);
        change(Map.of(OPERATIONS, "c"), true, false);
    }

    @Test
    void aShortRandomSequence() {
        play(1, 5);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(longs = {2, 3})
    void aLongRandomSequence(long seed) {
        play(seed, 25);
    }

    private void play(long seed, int steps) {
        Random random = new Random(seed);
        start();
        for (int step = 0; step < steps; step++) {
            Map<String, String> changes = new HashMap<>();
            while (changes.size() < 2) {
                String kind = pick(random, KINDS);
                String value = pick(random, kind.equals(IMAGES) ? tables : choices.get(kind));
                if (!value.equals(settings.get(kind))) {
                    changes.put(kind, value);
                }
            }
            change(changes, random.nextBoolean(), random.nextBoolean());
        }
    }

    private static String pick(Random random, List<String> values) {
        return values.get(random.nextInt(values.size()));
    }

    /** Without heartbeats the stored position stays the token of an event, which other settings may leave out. */
    private void start() {
        capture.start(INCLUDE, "", "start.from", "now", "heartbeat.interval", "1h");
        writeAndCheck();
    }

    private void change(Map<String, String> changes, boolean stopped, boolean busy) {
        history.add(changes + (stopped ? " stopped" : " running") + (busy ? " busy" : " idle"));
        Map<String, String> patch = new HashMap<>(changes);
        String imagesOf = patch.remove(IMAGES);
        Map<String, String> former = settings;
        Map<String, String> next = new HashMap<>(former);
        next.putAll(patch);
        int starts = capture.status("start").size() + Integer.parseInt(next.get(STREAMS));

        AtomicBoolean changing = new AtomicBoolean(busy);
        CompletableFuture<List<Write>> meanwhile = CompletableFuture.supplyAsync(() -> {
            List<Write> writes = new ArrayList<>();
            while (changing.get()) {
                writes.addAll(writeToEachTable());
                Wait.sleep(Duration.ofMillis(200));
            }
            return writes;
        });
        try {
            if (stopped) {
                capture.connector.stop();
                // The server's clock moves, so a first reply without events is already past the position.
                capture.admin("{appendOplogNote: 1, data: {}}");
            }
            if (imagesOf != null) {
                switchImages(imagesOf);
            }
            capture.connector.patch(patch);
            if (stopped) {
                capture.connector.resume();
            }
            capture.connector.await(
                    "a start after " + history, () -> capture.status("start").size() >= starts);
        } finally {
            changing.set(false);
        }
        settings = next;
        for (Write write : meanwhile.join()) {
            if (takes(former, write)) {
                allowed.add(write);
                if (takes(next, write)) {
                    owed.add(write);
                }
            }
        }
        writeAndCheck();
    }

    private void switchImages(String table) {
        boolean enabled = withImages.add(table) || !withImages.remove(table);
        String[] name = table.split("\\.", 2);
        capture.mongo
                .client()
                .getDatabase(name[0])
                .runCommand(
                        bson("{collMod: '" + name[1] + "', changeStreamPreAndPostImages: {enabled: " + enabled + "}}"));
    }

    private void writeAndCheck() {
        writeToEachTable().stream().filter(write -> takes(settings, write)).forEach(owed::add);
        written.stream().filter(write -> takes(settings, write)).forEach(allowed::add);
        capture.connector.awaitAsserted(
                "the changes after " + history, () -> assertThat(sent()).containsAll(owed));

        List<Write> sent = sent();
        assertThat(sent).as("after %s", history).doesNotHaveDuplicates().isSubsetOf(allowed);
        for (String table : tables) {
            assertThat(sent.stream().filter(write -> write.table.equals(table)).map(written::indexOf))
                    .as("the order in %s after %s", table, history)
                    .isSorted();
        }
    }

    /** An even and an odd row in each table. A replace needs no lookup, so it is sent though its row is gone. */
    private List<Write> writeToEachTable() {
        List<Write> writes = new ArrayList<>();
        for (String table : tables) {
            String[] name = table.split("\\.", 2);
            MongoCollection<BsonDocument> rows =
                    capture.mongo.client().getDatabase(name[0]).getCollection(name[1], BsonDocument.class);
            List<Integer> pair = List.of(ids, ids + 1);
            ids += 2;
            rows.insertMany(pair.stream().map(id -> bson("{_id: " + id + "}")).toList());
            pair.forEach(id -> rows.replaceOne(bson("{_id: " + id + "}"), bson("{replaced: true}")));
            pair.forEach(id -> rows.deleteOne(bson("{_id: " + id + "}")));
            Stream.of("c", "u", "d").forEach(op -> pair.forEach(id -> writes.add(new Write(table, op, id))));
        }
        written.addAll(writes);
        return writes;
    }

    private List<Write> sent() {
        return topics.messages().stream()
                .filter(message -> !message.isTombstone())
                .map(message -> new Write(
                        message.topic().substring(shop.length() + 1),
                        message.op(),
                        message.keyJson().path("id").asInt()))
                .toList();
    }

    private static boolean takes(Map<String, String> settings, Write write) {
        return Stream.of(settings.get(INCLUDE).split(","))
                        .anyMatch(glob -> write.table.startsWith(glob.replace("*", "")))
                && !settings.get(EXCLUDE).equals(write.table)
                && settings.get(OPERATIONS).contains(write.op)
                && !settings.get(PIPELINE).equals(write.id % 2 == 0 ? ODD : EVEN);
    }
}
