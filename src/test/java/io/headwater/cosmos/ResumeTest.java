package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.gateway.Container;
import io.headwater.model.Change;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every record's position is an exact resume point: inside a page, inside a transaction, across splits and merges. */
class ResumeTest {
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/k");

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "all-versions"})
    void fromEveryRecordExactlyTheRestFollows(String feed) {
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=" + feed))) {
            String start = source.start();
            items.upsert("{'id':'first','k':'x'}");
            items.upsertAtOnce(transaction("z", "a b", "m", "a b", "ü*:1", "a b"));
            items.upsertAtOnce(transaction("y", "b"));
            items.upsert("{'id':'last','k':'y'}");

            OpenSource.Read all = source.drain(start);

            assertThat(all.events()).hasSize(feed.equals("latest") ? 8 : 10);
            for (int sent = 1; sent <= all.events().size(); sent++) {
                assertThat(etags(source.drain(
                                all.events().get(sent - 1).position().text())))
                        .isEqualTo(etags(all).subList(sent, all.events().size()));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b", "c", "d"})
    void anInterruptedTransactionGoesOnFirstAlsoAfterItsPartitionHasSplit(String key) {
        try (OpenSource source =
                new OpenSource(database.config("cosmos.feed=all-versions", "record.transactions=true"))) {
            String start = source.start();
            items.upsertAtOnce(List.of(item("{'id':'1','k':'" + key + "'}"), item("{'id':'2','k':'" + key + "'}")));
            String inside = source.drain(start).events().get(1).position().text();
            items.standIn().split(0);
            IntStream.range(0, 10).forEach(i -> items.upsert("{'id':'later','k':'k" + i + "'}"));

            try (Feed feed = source.split.openFeed(inside)) {
                Batch batch = feed.poll(OpenSource.BYTES);
                for (; batch.events().isEmpty(); batch = feed.poll(OpenSource.BYTES)) {
                    assertThat(batch.midTransaction()).isTrue();
                }
                assertThat(new OpenSource.Read(batch.events(), "").ids()).startsWith("2");
            }
            assertThat(source.drain(inside).ids()).hasSize(11);
        }
    }

    @Test
    void itemsThatLeaveAHalfSentTransactionHideNoneOfTheRest() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            items.upsertAtOnce(transaction("d", "c", "b", "a"));
            String afterTwo = source.drain(start).events().get(1).position().text();

            items.upsert("{'id':'a','k':'x','again':true}");
            items.delete(item("{'id':'b','k':'x'}"));

            assertThat(source.drain(afterTwo).ids()).containsExactly("c", "d", "a");
        }
    }

    @Test
    void aDeleteKeepsItsPositionWhenTheRestOfItsTransactionMovesOn() {
        try (OpenSource source = new OpenSource(database.config("cosmos.delete.when=gone"))) {
            String start = source.start();
            items.upsertAtOnce(List.of(item("{'id':'a','k':'x','gone':true}"), item("{'id':'b','k':'x'}")));
            String delete = source.drain(start).events().get(0).position().text();

            items.upsert("{'id':'b','k':'x','again':true}");

            Position again = source.drain(start).events().get(0).position();
            assertThat(again.isSameAs(() -> delete)).isTrue();
            assertThat(again.isSameAs(() -> delete.replaceFirst(":ts=\\d+", "")))
                    .isTrue();
            assertThat(again.isSameAs(() -> start)).isFalse();
            assertThat(source.drain(delete).ids()).containsExactly("b");
        }
    }

    @Test
    void aPositionInsideAHugeTransactionStaysSmall() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            items.upsertAtOnce(
                    transaction(IntStream.range(0, 5000).mapToObj(i -> "i" + i).toArray(String[]::new)));

            assertThat(source.drain(start).events())
                    .hasSize(5000)
                    .allMatch(event -> event.position().text().length() < 100);
        }
    }

    @Test
    void aSnapshotResumesAtEveryRowAndAcrossASplit() {
        items.upsertAtOnce(transaction("c", "a", "b"));
        IntStream.range(0, 12).forEach(i -> items.upsert("{'id':'i" + i + "','k':'k" + i + "'}"));
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            String range = source.split.plan(source.table, 4).ranges().get(0);
            items.upsert("{'id':'the stream sends this','k':'x'}");
            List<Chunk.Row> all = source.snapshot(range, start);
            items.standIn().split(0);

            assertThat(all).hasSize(15);
            for (int sent = 1; sent <= all.size(); sent++) {
                assertThat(ids(source.snapshot(all.get(sent - 1).rest().text(), start)))
                        .containsExactlyInAnyOrderElementsOf(ids(all.subList(sent, all.size())));
            }
        }
    }

    @Test
    void whereUpdatesAreNotSentTheSnapshotKeepsAnItemThatIsWrittenMeanwhile() {
        items.upsert("{'id':'a','k':'x'}");
        items.upsert("{'id':'b','k':'x'}");
        try (OpenSource source =
                new OpenSource(database.config("cosmos.feed=all-versions", "operations=create,delete"))) {
            String start = source.start();
            String range = source.split.plan(source.table, 4).ranges().get(0);
            items.upsert("{'id':'a','k':'x','again':true}");

            assertThat(ids(source.snapshot(range, start))).containsExactly("b", "a");
        }
    }

    @Test
    void whereCreatesAreNotSentTheSnapshotKeepsAnItemThatIsMadeAgainMeanwhile() {
        items.upsert("{'id':'a','k':'x'}");
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=all-versions", "operations=update"))) {
            String start = source.start();
            String range = source.split.plan(source.table, 4).ranges().get(0);
            items.delete(item("{'id':'a','k':'x'}"));
            items.upsert("{'id':'a','k':'x'}");

            assertThat(ids(source.snapshot(range, start))).containsExactly("a");
        }
    }

    @Test
    void anEmptyPageWithMoreToComeEndsNothingAndIsNotCaughtUp() {
        try (OpenSource source = new OpenSource(database.config());
                Feed feed = source.split.openFeed(source.start())) {
            String start = source.start();
            items.upsert("{'id':'a','k':'x'}");
            items.standIn().withEmptyPages().advance();
            items.upsert("{'id':'b','k':'x'}");

            Batch first = feed.poll(OpenSource.BYTES);
            Batch empty = feed.poll(OpenSource.BYTES);

            assertThat(empty.events()).isEmpty();
            assertThat(empty.pause()).isFalse();
            assertThat(empty.readUpToMillis()).isEqualTo(first.readUpToMillis()).isNotEqualTo(Batch.CAUGHT_UP);
            assertThat(feed.poll(OpenSource.BYTES).events()).hasSize(1);
            assertThat(feed.poll(OpenSource.BYTES).readUpToMillis()).isEqualTo(Batch.CAUGHT_UP);
            assertThat(source.split.sample(source.table, 10)).hasSize(2);
            assertThat(ids(source.snapshot(
                            source.split.plan(source.table, 1).ranges().get(0), start)))
                    .containsExactly("a", "b");
        }
    }

    @ParameterizedTest
    @CsvSource({"latest,1", "latest,2", "all-versions,3"})
    void randomWritesSplitsMergesAndCrashesLoseAndRepeatNothing(String feed, long seed) {
        Random random = new Random(seed);
        Container container = items.standIn();
        Map<String, String> replay = new HashMap<>();
        Set<String> sent = new HashSet<>();
        int writes = 0;
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=" + feed))) {
            String position = source.start();
            for (int round = 0; round < 25; round++) {
                for (int i = 0; i < 4; i++) {
                    String key = "k" + random.nextInt(12);
                    List<ObjectNode> transaction = random.ints(1 + random.nextInt(5), 0, 6)
                            .mapToObj(id -> item("{'id':'" + key + "-" + id + "','k':'" + key + "'}"))
                            .toList();
                    items.upsertAtOnce(transaction);
                    writes += transaction.size();
                }
                int partitions = container.partitionIds().size();
                if (round % 5 == 1) {
                    container.split(random.nextInt(partitions));
                } else if (round % 10 == 8 && feed.equals("latest")) {
                    container.merge(random.nextInt(partitions - 1));
                }
                List<Event> events = source.drain(position).events();
                for (Event event : events.subList(0, round == 24 ? events.size() : random.nextInt(events.size()))) {
                    Change change = ((Event.Write) event).changes().get(0);
                    assertThat(sent.add(etag(change))).as("sent once").isTrue();
                    replay.put(OpenSource.id(change), etag(change));
                    position = event.position().text();
                }
            }
        }
        assertThat(replay.values())
                .containsExactlyInAnyOrderElementsOf(container.items().stream()
                        .map(item -> item.get("_etag").asText())
                        .toList());
        if (feed.equals("all-versions")) {
            assertThat(sent).hasSize(writes);
        }
    }

    private static List<ObjectNode> transaction(String... ids) {
        return Stream.of(ids).map(id -> item("{'k':'x'}").put("id", id)).toList();
    }

    private static List<String> etags(OpenSource.Read read) {
        return read.changes().stream().map(ResumeTest::etag).toList();
    }

    private static String etag(Change change) {
        return (String) change.origin().extras().get(2);
    }

    private static List<String> ids(List<Chunk.Row> rows) {
        return rows.stream().map(row -> OpenSource.id(row.change())).toList();
    }
}
