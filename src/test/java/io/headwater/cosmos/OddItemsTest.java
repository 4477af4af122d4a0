package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.model.Change;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Feed;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever item the service has accepted arrives, under a key of its own and in about as much heap as its JSON. */
class OddItemsTest {
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/k");

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "all-versions"})
    void noItemBlocksItsContainer(String feed) {
        Map<String, String> served = new LinkedHashMap<>();
        served.put("\"_lsn\":987654321", "");
        served.put("\"a\":1,\"a\":{\"b\":2,\"b\":3}", "\"a\":1,\"a\":{\"b\":2,\"b\":3},");
        served.put("\"a\":\"caf\u00e9\"", "\"a\":\"caf\\uDCE9\",");
        served.put("\"\\ud83c\":1", "\"\\uD83C\":1,");
        served.put("\"a\":\"\t\"", "\"a\":\"\\t\",");
        for (String same : List.of(
                "\"" + "n".repeat(60_000) + "\":1",
                "\"a\":" + "7".repeat(2000),
                "\"a\":" + "[".repeat(127) + "]".repeat(127),
                "\"body\":\"{}\",\"metadata\":{\"lsn\":1},\"Documents\":[]")) {
            served.put(same, same + ",");
        }
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=" + feed))) {
            String start = source.start();
            List<String> expected = new ArrayList<>();
            served.forEach((members, sent) -> {
                String id = "i" + expected.size();
                items.standIn().upsertRaw(item("{'id':'" + id + "'}"), members.getBytes(ISO_8859_1));
                expected.add("{" + sent + "\"id\":\"" + id + "\"}");
            });

            OpenSource.Read read = source.drain(start);
            List<Chunk.Row> rows =
                    source.snapshot(source.split.plan(source.table, 1).ranges().get(0), read.end());

            assertThat(read.changes())
                    .extracting(OpenSource::json)
                    .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
                    .containsExactlyElementsOf(expected);
            assertThat(read.changes().get(0).origin().extras().get(0)).isEqualTo(2L);
            assertThat(rows).hasSameSizeAs(expected);
            assertThat(source.split.sample(source.table, 100)).hasSameSizeAs(expected);
        }
    }

    @Test
    void idsAndPartitionKeysThatAreNotUnicodeKeepTheirOwnKeysAndPositions() {
        List<String> names = List.of("a\ud83c", "a\ud83d", "a\udc00", "a?", "a\ufffd", "a\\uD83C", "a🌊", "a@");
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=all-versions"))) {
            String start = source.start();
            for (String key : names) {
                List<ObjectNode> transaction = names.stream()
                        .map(id -> item("{}").put("id", id).put("k", key))
                        .toList();
                items.upsertAtOnce(transaction);
            }
            items.delete(item("{}").put("id", names.get(0)).put("k", names.get(1)));

            OpenSource.Read all = source.drain(start);

            List<String> keys = all.changes().stream()
                    .map(change ->
                            new String(change.identity().parts().toString().getBytes(UTF_8), UTF_8))
                    .toList();
            assertThat(keys.subList(0, 64)).doesNotHaveDuplicates().contains("[a🌊, a🌊]", keys.get(64));
            for (int sent = 1; sent <= names.size(); sent++) {
                assertThat(source.drain(all.events().get(sent - 1).position().text())
                                .ids())
                        .isEqualTo(all.ids().subList(sent, keys.size()));
            }
        }
    }

    @Test
    void largeItemsAfterSmallOnesStayNearTheBytesAllowed() {
        items.upsert("{'id':'small'}");
        IntStream.range(0, 30).forEach(i -> items.upsert("{'id':'" + i + "','pad':'" + "x".repeat(100_000) + "'}"));
        List<String> ids = new ArrayList<>();
        try (OpenSource source = new OpenSource(database.config("start.from=earliest"));
                Feed feed = source.split.openFeed(source.start())) {
            for (Batch batch = feed.poll(200_000); !batch.pause(); batch = feed.poll(200_000)) {
                assertThat(batch.events()).hasSizeLessThanOrEqualTo(5);
                ids.addAll(new OpenSource.Read(batch.events(), "").ids());
            }
        }
        assertThat(ids).hasSize(31).doesNotHaveDuplicates();
    }

    @Test
    void changesTakeAboutAsMuchHeapAsTheyDeclare() {
        byte[] list = ("\"list\":[" + "{},".repeat(100_000) + "{}]").getBytes(UTF_8);
        IntStream.range(0, 20).forEach(i -> items.standIn().upsertRaw(item("{'id':'" + i + "'}"), list));
        try (OpenSource source = new OpenSource(database.config("start.from=earliest"))) {
            String start = source.start();
            long before = liveHeap();

            List<Change> changes = source.drain(start).changes();

            assertThat(liveHeap() - before)
                    .isLessThan(5 * changes.stream().mapToLong(Change::bytes).sum());
        }
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
