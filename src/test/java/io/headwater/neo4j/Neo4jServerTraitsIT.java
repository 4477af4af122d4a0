package io.headwater.neo4j;

import static io.headwater.neo4j.TappedSplit.BYTES;
import static io.headwater.neo4j.TappedSplit.TABLE;
import static io.headwater.neo4j.TappedSplit.changes;
import static io.headwater.neo4j.TappedSplit.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.value.JsonText;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.rig.Json;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.optional.RowLookup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.AccessMode;

/** What Enterprise and clusters do, as the stand-in plays it: costs, late commits, restores, clocks and short logs. */
class Neo4jServerTraitsIT {
    private StandIn neo4j;

    @BeforeEach
    void startEmpty() {
        assumeTrue(Neo4jServer.shared() instanceof StandIn, "Only the stand-in counts its work, and acts on demand");
        neo4j = (StandIn) Neo4jServer.shared();
        Followed.clear();
        neo4j.prune();
    }

    @AfterEach
    void restore() {
        if (neo4j != null) {
            neo4j.mode(Mode.FULL);
            neo4j.skew(Duration.ZERO);
            neo4j.restoreAs("");
        }
    }

    @Test
    void aBacklogIsParsedAboutOnce() {
        TappedSplit split = new TappedSplit("(:Many)", "whole");
        neo4j.run("UNWIND range(1, 8000) AS i CREATE (:Many)");
        for (int i = 0; i < 8; i++) {
            neo4j.run("UNWIND range(1, 500) AS i CREATE (:Many)");
        }
        long before = neo4j.work();
        try (Feed feed = split.source.openFeed(split.start)) {
            assertThat(drain(feed, BYTES).stream().map(Change::identity).distinct())
                    .hasSize(12_000);
        }
        assertThat(neo4j.work() - before).isBetween(12_000L, 24_000L);
    }

    @Test
    void rowsWhoseSizeSwingsKeepToTheBudgetAndToAFewPositionings() {
        TappedSplit split = new TappedSplit("(:Many)", "whole");
        neo4j.run(
                "UNWIND range(0, 5999) AS i CREATE (:Many {text: CASE WHEN i % 300 >= 290 THEN $text END})",
                Map.of("text", "x".repeat(100_000)));
        long before = neo4j.work();
        int budget = 200_000;
        List<Change> all = new ArrayList<>();
        try (Feed feed = split.source.openFeed(split.start)) {
            for (boolean more = true; more; ) {
                Batch batch = feed.poll(budget);
                assertThat(changes(batch).stream().mapToInt(Change::bytes).sum())
                        .isLessThan(3 * budget);
                all.addAll(changes(batch));
                more = !batch.pause();
            }
        }
        assertThat(all).hasSize(6000).extracting(Change::identity).doesNotHaveDuplicates();
        assertThat(neo4j.work() - before).isLessThan(8 * 6000L);
    }

    @Test
    void aMemberThatCatchesUpWithinAReadDoesNotSetThePositionBack() {
        TappedSplit split = new TappedSplit("(:Many)", "whole");
        neo4j.run("CREATE (:Many)");
        String sent = neo4j.current();
        neo4j.catchUpAfterNextCurrent();
        try (Feed feed = split.source.openFeed(sent)) {
            Batch idle = feed.poll(BYTES);

            assertThat(idle.end().text()).contains(sent);
            assertThat(changes(idle)).isEmpty();
            assertThat(drain(feed, BYTES)).isEmpty();
        }
    }

    @Test
    void aLookupWaitsForACommitThatOnlyTheLogHasYet() {
        neo4j.run("CREATE (:Guest {name: 'Ann'})");
        neo4j.mode(Mode.DIFF);
        // With more rows behind it than a first page takes, the lookup comes while the feed's result is still open.
        for (int others : List.of(0, 200)) {
            neo4j.run("MATCH (n:Guest) REMOVE n:Person");
            neo4j.run("UNWIND range(1, $others) AS i CREATE (:Person:Other)", Map.of("others", others));
            TappedSplit split = new TappedSplit("(:Person)", "changes");
            try (Feed feed = split.source.openFeed(split.start)) {
                neo4j.applyLate(Duration.ofSeconds(2));
                CompletableFuture<?> write = CompletableFuture.runAsync(
                        () -> neo4j.run("MATCH (n:Guest) SET n:Person WITH n MATCH (o:Other) SET o.seen = true"),
                        task -> new Thread(task).start());
                List<Change> changes = new ArrayList<>();
                for (boolean written = false; !written; ) {
                    written = write.isDone();
                    changes.addAll(drain(feed, BYTES));
                }
                write.join();
                assertThat(changes)
                        .hasSize(others + 1)
                        .filteredOn(change -> change.after() != null)
                        .singleElement()
                        .satisfies(change ->
                                assertThat(JsonText.of(change.after())).contains("Ann", "Person"));
            }
        }
    }

    @Test
    void aRestoreThatKeepsTheIdentifierIsALostPosition() {
        neo4j.run("CREATE (:Person)");
        TappedSplit split = new TappedSplit("(:Person)", "whole");
        String other = UUID.randomUUID().toString();
        neo4j.restoreAs(other);
        neo4j.run("MATCH (n:Person) SET n.age = 1");
        assertLost(split, split.start, "element ids");

        // The graph shows it too, before any change comes.
        neo4j.restoreAs("");
        assertLost(split, neo4j.current() + " in " + other, "element ids");
    }

    @Test
    void aPositionIsLostOnlyIfTheLeaderLacksItToo() {
        TappedSplit split = new TappedSplit("(:Person)", "whole");
        neo4j.run("CREATE (:Person)");
        String pruned = "db.cdc.query('AwAAAAAAAAAAAAAAAAAAAAEAAAAAAAAADAAAAAAAAAAA'";
        split.member = (mode, query) -> mode == AccessMode.READ ? query.replace("db.cdc.query($from", pruned) : query;
        try (Feed feed = split.source.openFeed(split.start)) {
            assertThat(drain(feed, BYTES)).hasSize(1);
        }
        split.member = (mode, query) -> query.replace("db.cdc.query($from", pruned);
        assertLost(split, split.start, "change identifier");
    }

    @Test
    void aChunkWaitsForTheFeedThoughTheLeadersClockIsAhead() {
        TappedSplit split = new TappedSplit("(:Person)", "whole");
        neo4j.skew(Duration.ofHours(1));
        neo4j.run("UNWIND range(1, 500) AS i CREATE (:Person)");
        try (Feed feed = split.source.openFeed(split.start)) {
            Position early = feed.poll(BYTES).end();
            Chunk chunk = split.source.read(
                    TABLE, split.source.plan(TABLE, 1).ranges().get(0), early.text(), 10, BYTES);
            assertThat(chunk.reached().test(early)).isFalse();
            drain(feed, BYTES);
            assertThat(chunk.reached().test(feed.poll(BYTES).end())).isTrue();
        }
    }

    /** Block format leaves wide gaps between the ids of one type. Here other relationships fill them. */
    @Test
    void aSnapshotOfRelationshipsIsLinearThoughTheirIdsAreSparseAndANodeHasMany() {
        neo4j.run("""
                CREATE (hub:Person), (filler) WITH hub, filler UNWIND range(1, 300) AS i
                CREATE (p:Person)-[:KNOWS]->(hub), (hub)-[:KNOWS]->(p)
                WITH filler UNWIND range(1, 150) AS gap CREATE (filler)-[:GAP]->(filler)
                """);
        TappedSplit split = new TappedSplit("(:Person)-[:KNOWS]->()", "whole");
        List<String> ranges = split.source.plan(TABLE, 3).ranges();
        split.storeAccesses();
        assertThat(read(split, ranges))
                .hasSize(600)
                .extracting(row -> row.change().identity())
                .doesNotHaveDuplicates();
        assertThat(split.storeAccesses() / 600).as("work for each row").isBetween(1L, 70L);
    }

    @Test
    @Tag("slow")
    void aNodeWithMoreRelationshipsThanTheHeapKeepsIsExpandedOnce() {
        int degree = 70_000;
        neo4j.run("CREATE (:Person), (:Company)");
        neo4j.run("MATCH (p:Person), (c:Company) UNWIND range(1, " + degree + ") AS i CREATE (p)-[:KNOWS]->(c)");
        TappedSplit split = new TappedSplit("()-[:KNOWS]->()", "whole");
        String rest = split.source.plan(TABLE, 1).ranges().get(0);
        AtomicInteger expansions = new AtomicInteger();
        split.member = (mode, query) -> {
            expansions.addAndGet(query.contains("$spans") ? 1 : 0);
            return query;
        };
        List<String> ids = new ArrayList<>();
        while (rest != null) {
            Chunk chunk = split.source.read(TABLE, rest, split.start, 5000, 500_000);
            ids.addAll(ids(chunk.rows()));
            rest = chunk.rest() == null ? null : chunk.rest().text();
        }
        assertThat(ids.size()).isEqualTo(degree).isEqualTo(Set.copyOf(ids).size());
        assertThat(expansions).hasValue(1);
    }

    @Test
    void aSnapshotOfRelationshipsResumesAfterAnyRowAndFromARangeOfIds() {
        neo4j.run("UNWIND range(1, 5) AS i CREATE (p:Person) WITH p UNWIND range(1, 4) AS j CREATE (p)-[:KNOWS]->()");
        TappedSplit split = new TappedSplit("()-[:KNOWS]->()", "whole");
        List<Chunk.Row> rows = read(split, split.source.plan(TABLE, 1).ranges());
        assertThat(rows).hasSize(20);
        for (int i = 0; i < rows.size(); i++) {
            assertThat(ids(read(
                            new TappedSplit("()-[:KNOWS]->()", "whole"),
                            List.of(rows.get(i).rest().text()))))
                    .isEqualTo(ids(rows.subList(i + 1, rows.size())));
        }

        // As 0.2.1 stored them.
        var stored = neo4j.run("MATCH ()-[e]->() RETURN id(e), elementId(e) ORDER BY id(e)");
        List<String> ranges = List.of(
                "relationships " + stored.get(3).get(0) + " " + stored.get(8).get(0),
                "relationships " + stored.get(15).get(0) + " " + (Long.MAX_VALUE - 1));
        assertThat(ids(read(split, ranges)))
                .containsExactlyInAnyOrderElementsOf(List.of(3, 4, 5, 6, 7, 8, 15, 16, 17, 18, 19).stream()
                        .map(i -> stored.get(i).get(1).asString())
                        .toList());
    }

    @Test
    void aStaleRowIsLookedUpByItsWholePatternAndOnlyIfTheUserSeesAll() {
        neo4j.run("""
                CREATE (:Person {n: 1, open: true})-[:R {n: 2}]->(:Company)<-[:R {n: 3}]-(:Robot {n: 4, open: true}),
                       (:Person {n: 5, open: false})
                """);
        TappedSplit split = new TappedSplit("(:Person {open: true}), (:Person)-[:R]->(:Company)", "whole");
        List<String> ids = new ArrayList<>(List.of("4:" + UUID.randomUUID() + ":0", "no element id"));
        neo4j.run("MATCH (e) RETURN elementId(e) AS id UNION MATCH ()-[e]->() RETURN elementId(e) AS id")
                .forEach(row -> ids.add(row.get(0).asString()));
        List<Change> deletes = ids.stream()
                .map(id -> new Change(
                        TABLE, Operation.DELETE, Identity.of(id), Neo4jRow.identity(id), null, null, null, null, 0))
                .toList();
        assertThat(((RowLookup) split.source).readAgain(TABLE, deletes))
                .extracting(
                        row -> Json.parse(JsonText.of(row.after())).path("n").asInt())
                .containsExactlyInAnyOrder(1, 2);

        // Community has no privileges, so its two databases stand for the rows that Enterprise would show.
        split.member = (mode, query) -> !query.startsWith("SHOW USER PRIVILEGES") ? query : """
                SHOW DATABASES YIELD name RETURN CASE name WHEN 'system' THEN 'DENIED' ELSE 'GRANTED' END AS access,
                'match' AS action, 'all_properties' AS resource, 'HOME' AS graph, 'NODE(Person)' AS segment
                """;
        assertThatThrownBy(() -> ((RowLookup) split.source).readAgain(TABLE, deletes))
                .hasMessageContainingAll("neo4j.t", "TRAVERSE is denied", "GRANT MATCH", "on.stale.rows=keep");
    }

    private static List<String> ids(List<Chunk.Row> rows) {
        return rows.stream().map(row -> row.change().identity().parts().get(0)).toList();
    }

    private static List<Chunk.Row> read(TappedSplit split, List<String> ranges) {
        List<Chunk.Row> rows = new ArrayList<>();
        for (String range : ranges) {
            for (String rest = range; rest != null; ) {
                new Neo4jType().checkRange(rest);
                Chunk chunk = split.source.read(TABLE, rest, split.start, 15, BYTES);
                rows.addAll(chunk.rows());
                rest = chunk.rest() == null ? null : chunk.rest().text();
            }
        }
        return rows;
    }

    private static void assertLost(TappedSplit split, String position, String cause) {
        assertThatThrownBy(() -> {
                    try (Feed feed = split.source.openFeed(position)) {
                        drain(feed, BYTES);
                    }
                })
                .isInstanceOfSatisfying(RuntimeException.class, error -> {
                    SourceException meaning = SourceException.of(error, new Neo4jType()::classify);
                    assertThat(meaning.kind()).isEqualTo(SourceException.Kind.POSITION_LOST);
                    assertThat(meaning).hasMessageContaining(cause);
                });
    }
}
