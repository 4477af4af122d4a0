package io.headwater.cosmos;

import static io.headwater.cosmos.FaultsTest.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Database;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.cosmos.gateway.Write;
import io.headwater.model.SourceException.Kind;
import io.headwater.rig.TestCertificates;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas that lag, regions that hang and containers that were restored: none of them hides a change. */
class ReplicasTest {
    private final Gateway gateway = Gateway.start().withEventualConsistency();
    private final Database shop = gateway.createDatabase("shop");
    private Container items = shop.createContainer("items", 1, "/id");
    private final Map<String, String> config = new HashMap<>(
            Map.of("cosmos.endpoint", gateway.endpoint(), "cosmos.key", gateway.key(), "cosmos.database", "shop"));

    ReplicasTest() {
        TestCertificates.trustInThisJvm();
    }

    @AfterEach
    void stop() {
        gateway.close();
    }

    @Test
    void aSnapshotThatALaggingReplicaPinnedStillReachesTheStreamsStart() {
        write("old", 10);
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            items.lag(2, 1);
            String range = source.split.plan(source.table, 1).ranges().get(0);

            List<Chunk.Row> rows = source.snapshot(range, start);

            assertThat(rows).hasSize(10);
            assertThat(source.snapshot(rows.get(0).rest().text(), start)).hasSize(9);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d:-1#%d", "%d:3#%d#1=7#2=9", "%d:%d", ""})
    void aSnapshotNeverEndsOnAReplicaThatLags(String sessionToken) {
        items.withSessionTokens(sessionToken);
        write("old", 10);
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            String range = source.split.plan(source.table, 1).ranges().get(0);
            items.lag(2, Integer.MAX_VALUE);

            assertThat(failure(() -> source.snapshot(range, start))).hasMessageContaining("lags");

            items.lag(0, 0);
            assertThat(source.snapshot(range, start)).hasSize(10);
        }
    }

    @Test
    void aStreamWaitsForAReplicaThatLags() {
        write("old", 10);
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            items.lag(3, 2);
            assertThat(source.drain(start).end()).isEqualTo(start);

            items.lag(3, Integer.MAX_VALUE);
            assertThat(failure(() -> source.drain(start)).kind()).isEqualTo(Kind.OUTAGE);

            items.lag(0, 0);
            write("new", 1);
            assertThat(source.drain(start).ids()).containsExactly("new0");
        }
    }

    @ParameterizedTest
    @CsvSource({"latest,0", "latest,50", "all-versions,0", "all-versions,50"})
    void aRestoreIsADropAndANewTableHoweverFarTheNewLogHasCome(String feed, int writes) throws InterruptedException {
        config.put("cosmos.feed", feed);
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            IntStream.range(0, 10).forEach(round -> write("old", 3));
            List<Event> events = source.drain(start).events();
            String position = events.get(events.size() - 1).position().text();
            items = shop.restoreContainer("items");
            write("new", writes);

            String again = source.drainToSuccessor(position);
            write("newest", 1);
            assertThat(source.drain(again).ids()).containsExactly("newest0");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d:-1#%d", ""})
    void aPositionWithoutATimeIsLostWhenItIsFarAheadOfTheLog(String sessionToken) {
        items.withSessionTokens(sessionToken);
        write("restored", 6);
        try (OpenSource source = new OpenSource(config)) {
            String position = source.start().replaceFirst("lsn=.*", "lsn=5000");

            assertThat(failure(() -> source.drain(position)).kind()).isEqualTo(Kind.POSITION_LOST);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRestoreIsFoundInsideATransactionAndAtADelete(int event) throws InterruptedException {
        config.put("cosmos.feed", "all-versions");
        try (OpenSource source = new OpenSource(config)) {
            IntStream.range(0, 10).forEach(round -> write("old", 3));
            String start = source.start();
            JsonNode item = TestContainer.item("{'id':'a'}");
            items.transact(List.of(Write.upsert(item), Write.delete(item)));
            String position = source.drain(start).events().get(event).position().text();
            items = shop.restoreContainer("items");
            write("new", 50);

            assertThat(position).contains(":then=");
            source.drainToSuccessor(position);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "all-versions"})
    void aRestoredContainerIsReadThroughItsOwnPartitionsThoughTheClientKnewOthers(String feed)
            throws InterruptedException {
        config.put("cosmos.feed", feed);
        items.split(0);
        items.split(1);
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            IntStream.range(0, 10).forEach(round -> write("old", 20));
            String position = source.drain(start).end();

            items = shop.restoreContainer("items");
            String again = source.drainToSuccessor(position);
            write("new", 30);

            assertThat(source.drain(again).ids()).hasSize(30).doesNotHaveDuplicates();
        }
    }

    @Test
    void aPositionWithoutATimeGetsOneThoughNothingIsWritten() throws InterruptedException {
        IntStream.range(0, 10).forEach(round -> write("old", 3));
        try (OpenSource source = new OpenSource(config)) {
            String position =
                    source.drain(source.start().replaceFirst(":ts=\\d+", "")).end();
            items = shop.restoreContainer("items");
            write("new", 50);

            source.drainToSuccessor(position);
        }
    }

    @Test
    void aRestoreOfItemsThatWereNeverReadIsFoundThoughItsLogIsNoShorter() throws InterruptedException {
        write("read", 5);
        try (OpenSource source = new OpenSource(config)) {
            String anHourAgo = source.start()
                    .replaceFirst("ts=\\d+", "ts=" + (Instant.now().getEpochSecond() - 3600));
            write("unread", 50);
            items = shop.restoreContainer("items");

            source.drainToSuccessor(anHourAgo);
        }
    }

    @Test
    void aStreamIsNotCaughtUpOnAReplicaThatLacksWhatAScanSaw() {
        write("old", 5);
        try (OpenSource source = new OpenSource(config);
                Feed feed = source.split.openFeed(source.start())) {
            String start = source.start();
            String range = source.split.plan(source.table, 1).ranges().get(0);
            write("old", 1);
            assertThat(source.snapshot(range, start)).hasSize(4);
            items.lag(1, 1);

            assertThat(feed.poll(OpenSource.BYTES).readUpToMillis()).isNotEqualTo(Batch.CAUGHT_UP);
            assertThat(feed.poll(OpenSource.BYTES).events()).hasSize(1);
            assertThat(feed.poll(OpenSource.BYTES).readUpToMillis()).isEqualTo(Batch.CAUGHT_UP);
        }
    }

    @Test
    void anEditOfTheContainerLosesNoPosition() throws InterruptedException {
        try (OpenSource source = new OpenSource(config)) {
            String start = source.start();
            write("old", 5);
            String position = source.drain(start).end();
            items.edit();
            items.split(0);
            write("new", 5);

            OpenSource.Read after = source.drain(position);

            assertThat(after.ids()).hasSize(5).allMatch(id -> id.startsWith("new"));
            assertThat(source.drain(after.end()).ids()).isEmpty();
        }
    }

    /** Each case waits out the 30 s that a request is given. */
    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"North Europe, West Europe | North Europe", "'' | West Europe"})
    void aRegionThatHangsIsLeftAfterOneTimeout(String preferred, String hanging) {
        gateway.withRegions("West Europe", "North Europe");
        config.put("cosmos.regions", preferred);
        try (OpenSource source = new OpenSource(config);
                Feed feed = source.split.openFeed(source.start())) {
            String position = feed.poll(OpenSource.BYTES).end().text();
            write("new", 1);
            gateway.inject(Fault.hang().on(gateway.in(hanging)));

            assertThat(failure(() -> feed.poll(OpenSource.BYTES))).hasMessageContaining("did not answer");

            assertThat(source.drain(position).ids()).containsExactly("new0");
        }
    }

    private void write(String stem, int count) {
        IntStream.range(0, count).forEach(i -> items.upsert("{\"id\":\"" + stem + i + "\"}"));
    }
}
