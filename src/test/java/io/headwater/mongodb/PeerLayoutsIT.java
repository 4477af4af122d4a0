package io.headwater.mongodb;

import static io.headwater.mongodb.Peer.DEBEZIUM;
import static io.headwater.mongodb.Peer.OFFICIAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The real connectors and Headwater in their layouts, on the same writes: topics, keys, schemas, values and headers are
 * compared as bytes. All writes precede all reads, so that both sides look up the same documents.
 */
@Tag("slow")
class PeerLayoutsIT {
    private static final String PLAIN = "line.items-1";
    private static final String IMAGED = "imaged";
    private static final String FORMATTER = "output.json.formatter=com.mongodb.kafka.connect.source.json.formatter.";
    private static final String LOOKUP = "change.stream.full.document=updateLookup ";

    private static Worker worker;
    private static Capture capture;
    private static long startSecond;

    /** Settings are {@code name=value}, separated by spaces. */
    record Variant(Peer peer, String collection, boolean snapshot, String theirs, String ours) {
        Variant(Peer peer, String theirs, String ours) {
            this(peer, PLAIN, false, theirs, ours);
        }
    }

    static Stream<Variant> variants() {
        return Stream.of(
                new Variant(DEBEZIUM, "", ""),
                new Variant(DEBEZIUM, PLAIN, true, "", ""),
                new Variant(
                        DEBEZIUM,
                        "capture.mode=change_streams tombstones.on.delete=false extended.headers.enabled=false schema.name.adjustment.mode=avro",
                        "updates=changes mongodb.layout.tombstones=false mongodb.layout.context.headers=false mongodb.layout.avro.names=true"),
                new Variant(
                        DEBEZIUM,
                        IMAGED,
                        false,
                        "capture.mode=change_streams_update_full_with_pre_image capture.mode.full.update.type=post_image",
                        "mongodb.layout.before=true"),
                new Variant(OFFICIAL, "", "updates=changes"),
                new Variant(OFFICIAL, PLAIN, true, "", ""),
                new Variant(OFFICIAL, LOOKUP + FORMATTER + "ExtendedJson", "mongodb.layout.json=extended"),
                new Variant(OFFICIAL, LOOKUP + FORMATTER + "SimplifiedJson", "mongodb.layout.json=simplified"),
                new Variant(
                        OFFICIAL,
                        IMAGED,
                        false,
                        "change.stream.full.document=whenAvailable change.stream.full.document.before.change=whenAvailable",
                        "mongodb.layout.before=true"),
                new Variant(
                        OFFICIAL,
                        "publish.full.document.only=true publish.full.document.only.tombstone.on.delete=true",
                        "mongodb.layout.document.only=true"));
    }

    @BeforeAll
    static void write() {
        capture = new Capture();
        startSecond = Instant.now().getEpochSecond();
        RandomWrites.apply(capture, capture.collection(PLAIN));
        RandomWrites.apply(capture, capture.withImages(IMAGED));
        worker = Peer.startWorker();
    }

    @AfterAll
    static void stop() {
        worker.close();
        capture.close();
    }

    @ParameterizedTest
    @MethodSource("variants")
    void recordsAreThePeers(Variant variant) {
        String prefix = Stack.name("same");
        String topic = prefix + "." + capture.name + "." + variant.collection;
        try (Connector peer = worker.create(prefix + "-peer", theirConfig(variant, prefix));
                Connector headwater = worker.create(prefix, ourConfig(variant, prefix));
                TopicReader theirs = Stack.broker().read(topic);
                TopicReader ours = Stack.broker().read(topic + ".ours")) {
            peer.await("the peer's records", () -> isComplete(variant, theirs));
            headwater.await("our records", () -> isComplete(variant, ours));

            List<String> expected =
                    compared(variant, theirs.messages().stream().filter(sent -> !lostItsDocument(variant, sent)));
            List<String> actual = compared(variant, ours.messages().stream());
            for (int i = 0; i < Math.min(expected.size(), actual.size()); i++) {
                assertThat(actual.get(i)).as("record %d", i).isEqualTo(expected.get(i));
            }
            assertThat(actual.size()).isEqualTo(expected.size()).isGreaterThan(10);
        }
    }

    private static boolean isComplete(Variant variant, TopicReader topic) {
        return variant.snapshot
                ? topic.messages().size()
                        == capture.collection(variant.collection).countDocuments()
                : topic.messages().stream().anyMatch(message -> message.key().contains("last"));
    }

    /** An update whose document was gone at its lookup. Headwater sends only the delete that follows. */
    private static boolean lostItsDocument(Variant variant, Message message) {
        if (message.isTombstone() || variant.ours.contains("updates=changes")) {
            return false;
        }
        return variant.peer == OFFICIAL
                ? message.value().contains("\"fullDocument\": null")
                : message.op().equals("u") && message.after().isNull();
    }

    /** Without the differences that docs/moving.md lists. */
    private static List<String> compared(Variant variant, Stream<Message> messages) {
        Stream<String> texts = messages.map(message -> {
            Map<String, String> headers = new TreeMap<>(message.headers());
            headers.remove("headwater.row");
            headers.replace("__debezium.context.runId", "any");
            String value = String.valueOf(message.value())
                    .replaceAll("(\"op\":\"\\w\",\"ts_ms\":)\\d+", "$1")
                    .replaceAll("(\"source\":\\{\"version\":)\"[^\"]*\"", "$1");
            if (variant.snapshot) {
                value = value.replaceAll("(\"(ts_[mun]s|ord)\":)-?\\d+", "$1")
                        .replaceAll("(\"snapshot\":)\"(first|last)\\w*\"", "$1\"true\"");
            }
            return message.key() + "\n" + value + "\n" + headers;
        });
        return (variant.snapshot ? texts.sorted() : texts).toList();
    }

    private static Map<String, String> theirConfig(Variant variant, String prefix) {
        String own = variant.peer == OFFICIAL
                ? "collection=" + variant.collection + " startup.mode="
                        + (variant.snapshot
                                ? "copy_existing"
                                : "timestamp startup.mode.timestamp.start.at.operation.time=" + startSecond)
                : "collection.include.list=" + capture.name + "." + variant.collection
                        + (variant.snapshot
                                ? ""
                                : " snapshot.mode=no_data capture.start.op.time=" + (startSecond << 32));
        return variant.peer.config(capture, prefix, pairs(own + " " + variant.theirs));
    }

    /** Both have one prefix, which shows in records. A router keeps their topics apart. */
    private static Map<String, String> ourConfig(Variant variant, String prefix) {
        String own = "name=" + prefix + " mongodb.include=" + capture.name + "." + variant.collection
                + " transforms=apart transforms.apart.type=org.apache.kafka.connect.transforms.RegexRouter"
                + " transforms.apart.regex=.* transforms.apart.replacement=$0.ours"
                + (variant.snapshot ? "" : " start.from=time start.time=" + Instant.ofEpochSecond(startSecond));
        return variant.peer.layout(capture, prefix, pairs(own + " " + variant.ours));
    }

    private static String[] pairs(String settings) {
        return settings.strip().split("[ =]");
    }
}
