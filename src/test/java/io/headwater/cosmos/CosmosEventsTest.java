package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.rig.LocalTask;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions and the outbox where containers come, go and split while the task is down. */
class CosmosEventsTest {
    private static final String OUTBOX = "outbox.tables=outbox";

    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/k");
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b", "c", "d"})
    void aTransactionWhoseBeginAloneWasSentGoesOnFirst(String key) {
        try (LocalTask task = start("record.transactions=true")) {
            task.until(CosmosEventsTest::endsSnapshot);
            items.upsertAtOnce(List.of(item("{'id':'1','k':'" + key + "'}"), item("{'id':'2','k':'" + key + "'}")));
            assertThat(shown(task.rows(1))).containsExactly("BEGIN null");
        }
        items.standIn().split(0);
        IntStream.range(0, 10).forEach(i -> items.upsert("{'id':'later','k':'k" + i + "'}"));

        try (LocalTask task = start("record.transactions=true")) {
            assertThat(shown(task.rows(3))).containsExactly("1", "2", "END 2");
        }
    }

    @Test
    void aNewOutboxSendsWhatItGotBeforeItWasFoundAndSoDoesItsSuccessor() {
        runOnce();
        for (String round : List.of("new", "again")) {
            TestContainer outbox = database.container("outbox", 1, "/aggregateid");
            outbox.upsert(event(round + "-z"));
            outbox.delete(item(event(round + "-z")));
            outbox.upsert(event(round + "-a"));

            try (LocalTask task = start(OUTBOX)) {
                assertThat(task.rows(2)).extracting(SourceRecord::value).containsExactly(round + "-z", round + "-a");
            }
            outbox.drop();
        }
    }

    @Test
    void aNewOutboxWhoseFirstEventsHaveExpiredStopsTheTask() {
        runOnce();
        TestContainer outbox = database.container("outbox", 1, "/aggregateid");
        outbox.upsert(event("old"));
        outbox.standIn().expireHistory();

        try (LocalTask task = start(OUTBOX)) {
            assertThatThrownBy(() -> task.rows(1)).hasMessageContainingAll("first events", "outbox.snapshot=true");
        }
        try (LocalTask task = start(OUTBOX, "outbox.snapshot=true")) {
            assertThat(task.rows(1).get(0).value()).isEqualTo("old");
        }
    }

    private void runOnce() {
        try (LocalTask task = start(OUTBOX)) {
            task.until(CosmosEventsTest::endsSnapshot);
        }
    }

    private static boolean endsSnapshot(SourceRecord record) {
        return String.valueOf(record.value()).contains("snapshot-done");
    }

    private static String event(String id) {
        return "{'id':'%1$s','aggregatetype':'Order','aggregateid':'o-17','payload':'%1$s'}".formatted(id);
    }

    private static List<String> shown(List<SourceRecord> records) {
        return records.stream()
                .map(record -> record.topic().endsWith(".transaction") && record.value() instanceof Struct mark
                        ? mark.get("status") + " " + mark.get("event_count")
                        : ((Struct) record.key()).getString("id"))
                .toList();
    }

    private LocalTask start(String... settings) {
        Map<String, String> config = database.config(settings);
        config.putAll(Map.of(
                "name", "shop",
                "topic.prefix", "shop",
                "cosmos.feed", "all-versions",
                "on.stale.rows", "keep",
                "poll.interval", "50ms"));
        return new LocalTask(new CosmosDbSourceConnector(), config, offsets);
    }
}
