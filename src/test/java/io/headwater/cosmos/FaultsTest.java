package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;
import static org.assertj.core.api.Assertions.within;

import com.azure.core.exception.ClientAuthenticationException;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway.Served;
import io.headwater.cosmos.gateway.Request;
import io.headwater.model.SourceException;
import io.headwater.model.SourceException.Kind;
import io.headwater.spi.Chunk;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.netty.handler.timeout.ReadTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of trouble means to the engine. */
class FaultsTest {
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/id");

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @CsvSource({
        "408,0,OUTAGE",
        "410,1007,OUTAGE",
        "500,0,OUTAGE",
        "503,0,OUTAGE",
        "401,5006,OUTAGE",
        "401,5201,OUTAGE",
        "400,0,FATAL",
        "401,0,FATAL",
        "403,0,FATAL"
    })
    void aStatusIsAnOutageOrNeedsAPerson(int status, int subStatus, Kind kind) {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            items.upsert("{'id':'a'}");
            try (Fault fault = database.inject(Fault.status(status, subStatus).on(Request::isFeedRead))) {
                SourceException error = failure(() -> source.drain(start));
                assertThat(error.kind()).isEqualTo(kind);
                assertThat(error).hasMessageContaining("status " + status);
                assertThat(fault.hits()).isPositive();
            }
            assertThat(source.drain(start).ids()).containsExactly("a");
        }
    }

    @Test
    void passingTroubleOfEntraIdOrTheClientIsAnOutage() {
        assertThat(Stream.of(
                        new ClientAuthenticationException("AADSTS90033: A transient error has occurred.", null),
                        new ClientAuthenticationException("AADSTS700024: Client assertion is out of date.", null),
                        new RuntimeException("Client initialization failed. Check if the endpoint is reachable"),
                        new RejectedExecutionException(),
                        ReadTimeoutException.INSTANCE))
                .allMatch(error -> new CosmosType().classify(error).kind() == Kind.OUTAGE);
        assertThat(new CosmosType()
                        .classify(new ClientAuthenticationException("AADSTS7000215: Invalid secret", null))
                        .kind())
                .isEqualTo(Kind.FATAL);
    }

    @Test
    void throttlingWaitsAsToldAndIsCountedWithTheUnitsSpent() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            items.upsert("{'id':'a'}");
            database.inject(Fault.throttle(Duration.ofMillis(300))
                    .on(Request::isFeedRead)
                    .times(3));

            assertThat(source.drain(start).ids()).containsExactly("a");

            List<Served> reads = feedReads();
            assertThat(reads).extracting(Served::status).containsExactly(304, 429, 429, 429, 200, 304);
            for (int i = 1; i <= 3; i++) {
                assertThat(Duration.between(
                                reads.get(i).time(), reads.get(i + 1).time()))
                        .isGreaterThanOrEqualTo(Duration.ofMillis(295));
            }
            assertThat(source.meters.get("throttled-requests-total")).isEqualTo(3);
            assertThat(source.meters.get("request-units-total")).isCloseTo(charge(reads), within(0.01));
        }
    }

    @Test
    void throttlingThatOutlastsTheSdksRetriesIsAnOutage() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            Fault fault = database.inject(Fault.throttle(Duration.ofMillis(5)).on(Request::isFeedRead));

            SourceException error = failure(() -> source.drain(start));

            assertThat(error.kind()).isEqualTo(Kind.OUTAGE);
            assertThat(error).hasMessageContaining("cosmos.max.ru.per.second");
            assertThat(source.meters.get("throttled-requests-total")).isEqualTo(fault.hits());
        }
    }

    @Test
    void noStretchOfTimeSpendsMoreThanTheTasksShareOfTheCap() {
        IntStream.range(0, 300).forEach(i -> items.upsert("{'id':'" + i + "','pad':'" + "x".repeat(800) + "'}"));
        try (OpenSource source = new OpenSource(
                database.config("start.from=earliest", "cosmos.max.ru.per.second=200", "task.count=2"))) {
            assertThat(source.drain(source.start()).ids()).hasSize(300);
        }
        List<Served> reads = feedReads();
        for (int last = 0; last < reads.size(); last++) {
            double seconds =
                    Duration.between(reads.get(0).time(), reads.get(last).time())
                                    .toMillis()
                            / 1000.0;
            assertThat(charge(reads.subList(0, last + 1))).isLessThanOrEqualTo(100 * (seconds + 1));
        }
    }

    @Test
    void theScanOfASnapshotOrAComparisonCostsLittleMoreThanItsBytes() {
        IntStream.range(0, 10_000).forEach(i -> items.upsert("{'id':'" + i + "','pad':'" + "x".repeat(797) + "'}"));
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            long bytes = 0;
            for (String rest = source.split.plan(source.table, 1).ranges().get(0); rest != null; ) {
                Chunk chunk = source.split.read(source.table, rest, start, 1000, OpenSource.BYTES);
                bytes += chunk.rows().stream()
                        .mapToLong(row -> row.change().bytes())
                        .sum();
                rest = chunk.rest() == null ? null : chunk.rest().text();
            }

            assertThat(source.meters.get("request-units-total")).isBetween(bytes / 1024.0, 1.01 * bytes / 1024);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aContainerThatIsRecreatedUnderARunningFeedIsNeverReadWithTheOldPosition(int partitions) {
        try (OpenSource source = new OpenSource(database.config());
                Feed feed = source.split.openFeed(source.start())) {
            items.upsert("{'id':'old'}");
            String position = feed.poll(OpenSource.BYTES).end().text();
            items.drop();
            TestContainer successor = database.container("items", partitions, "/id");
            IntStream.range(0, 20).forEach(i -> successor.upsert("{'id':'new" + i + "'}"));

            assertThat(feed.poll(OpenSource.BYTES).events()).singleElement().isInstanceOf(Event.Drop.class);
            assertThat(feed.poll(OpenSource.BYTES).events()).singleElement().isInstanceOf(Event.Recreate.class);
            String again = source.drainToSuccessor(position);
            successor.upsert("{'id':'newest'}");
            assertThat(source.drain(again).ids()).containsExactly("newest");
        }
    }

    @Test
    void aDropIsReportedOnceAndThenItsSuccessor() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            Feed feed = source.split.openFeed(start);
            items.drop();

            assertThat(feed.poll(OpenSource.BYTES).events()).singleElement().isInstanceOf(Event.Drop.class);
            assertThat(feed.poll(OpenSource.BYTES).events()).isEmpty();
            OpenSource.Read afterRestart = source.drain(start);
            assertThat(afterRestart.events()).singleElement().isInstanceOf(Event.Drop.class);
            assertThat(source.drain(afterRestart.end()).events()).isEmpty();

            database.container("items", 1, "/id");
            assertThat(feed.poll(OpenSource.BYTES).events()).singleElement().isInstanceOf(Event.Recreate.class);
        }
    }

    @Test
    void aContainerThatOnlySeemedDroppedIsANewTable() {
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            Fault missing = database.inject(Fault.status(404, 1003));
            String dropped = source.drain(start).end();
            missing.close();

            assertThat(source.drain(dropped).events()).singleElement().isInstanceOf(Event.Recreate.class);
        }
    }

    @Test
    void aSnapshotThatAloneFindsItsContainerMissingDoesNotEnd() {
        items.upsert("{'id':'a'}");
        try (OpenSource source = new OpenSource(database.config())) {
            String start = source.start();
            String range = source.split.plan(source.table, 1).ranges().get(0);
            assertThat(source.snapshot(range, start)).hasSize(1);
            Fault missing = database.inject(Fault.status(404, 1003));
            String plannedMeanwhile =
                    source.split.plan(source.table, 1).ranges().get(0);

            for (String rest : List.of(range, plannedMeanwhile)) {
                assertThat(failure(() -> source.snapshot(rest, start)).kind()).isEqualTo(Kind.POSITION_LOST);
            }
            missing.close();
            assertThat(source.snapshot(plannedMeanwhile, start)).hasSize(1);
        }
    }

    @Test
    void aPositionPastRetentionIsLostButAMissingFeedIsNot() {
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=all-versions"))) {
            String start = source.start();
            items.upsert("{'id':'a'}");

            items.standIn().expireHistory();
            SourceException tooOld = failure(() -> source.drain(start));
            items.standIn().withoutAllVersions();
            SourceException noFeed = failure(() -> source.drain(start));

            assertThat(tooOld.kind()).isEqualTo(Kind.POSITION_LOST);
            assertThat(tooOld).hasMessageContaining("no longer reaches back");
            assertThat(noFeed.kind()).isEqualTo(Kind.FATAL);
            assertThat(noFeed).hasMessageContainingAll("continuous backup", "cosmos.feed=latest");
        }
    }

    @Test
    void theAllVersionsFeedOfAMergedPartitionStopsAtOnceWithItsFix() {
        items.standIn().split(0);
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=all-versions"))) {
            String start = source.start();
            Fault other = database.inject(Fault.status(500, 0).on(Request::isFeedRead));
            SourceException passing = failure(() -> source.drain(start));
            other.close();
            items.standIn().merge(0);

            SourceException merged = failure(() -> source.drain(start));

            assertThat(passing.kind()).isEqualTo(Kind.OUTAGE);
            assertThat(merged.kind()).isEqualTo(Kind.FATAL);
            assertThat(merged).hasMessageContainingAll("merged", "cosmos.feed=latest");
        }
    }

    @Test
    void repliesThatLackTheContentPathCostNoMetadataReadsAndHideNoSuccessor() {
        items.standIn().withoutContentPath();
        try (OpenSource source = new OpenSource(database.config());
                Feed feed = source.split.openFeed(source.start())) {
            feed.poll(OpenSource.BYTES);
            int before = database.log().size();
            for (int i = 0; i < 5; i++) {
                items.upsert("{'id':'a'}");
                assertThat(feed.poll(OpenSource.BYTES).events()).hasSize(1);
                assertThat(feed.poll(OpenSource.BYTES).events()).isEmpty();
            }
            assertThat(database.log().stream().skip(before))
                    .hasSize(10)
                    .allMatch(line -> line.request().isFeedRead());

            items.drop();
            TestContainer successor = database.container("items", 1, "/id");
            successor.standIn().withoutContentPath();
            IntStream.range(0, 20).forEach(i -> successor.upsert("{'id':'new" + i + "'}"));
            assertThat(feed.poll(OpenSource.BYTES).events()).singleElement().isInstanceOf(Event.Drop.class);
        }
    }

    @Test
    void oneFeedsPositionIsNotUsedForTheOther() {
        try (OpenSource latest = new OpenSource(database.config());
                OpenSource all = new OpenSource(database.config("cosmos.feed=all-versions"))) {
            assertThat(failure(() -> all.drain(latest.start()))).hasMessageContaining("cosmos.feed=latest");
        }
    }

    private List<Served> feedReads() {
        return database.log().stream()
                .filter(line -> line.request().isFeedRead())
                .toList();
    }

    private static double charge(List<Served> lines) {
        return lines.stream().mapToDouble(Served::charge).sum();
    }

    static SourceException failure(ThrowingCallable call) {
        RuntimeException error = catchRuntimeException(call);
        assertThat(error).isNotNull();
        return new CosmosType().classify(error);
    }
}
