package io.headwater.neo4j.check;

import io.headwater.check.Finding;
import io.headwater.neo4j.client.Neo4jConnection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.neo4j.driver.Value;
import org.neo4j.driver.summary.ProfiledPlan;

/** The trials of what {@code db.cdc.query} reports. */
record FeedTrials(ScratchGraph graph) {
    /** More than the rows that Cypher's pipelined runtime takes from a procedure at once. */
    private static final int MANY = 5000;

    private static final int RACING_WRITES = 100;

    Finding resumesInsideTransaction() {
        String from = graph.current();
        graph.rows("UNWIND range(1, 5) AS i CREATE (:HeadwaterCheck), (:HeadwaterCheck:HeadwaterCheckOdd)");
        List<Value> all = graph.changes(from, List.of());
        if (all.size() != 10) {
            return Finding.broken("10 creates gave " + all.size() + " changes.");
        }
        if (!seqs(graph.changes(all.get(3).get("id").asString(), List.of())).equals(seqs(all.subList(4, 10)))) {
            return Finding.broken("The fourth change's identifier did not give the last six.");
        }
        List<Value> selected = graph.changes(from, labelled("HeadwaterCheckOdd"));
        List<Value> expected = all.stream()
                .filter(change -> labels(change.get("event")).contains("HeadwaterCheckOdd"))
                .toList();
        return Finding.holdsIf(
                selected.size() == 5 && seqs(selected).equals(seqs(expected)),
                "With a selector seq was " + seqs(selected) + ", and without " + seqs(expected) + ".");
    }

    Finding streamsUpToCurrent() {
        String from = graph.current();
        graph.rows("UNWIND range(1, " + MANY + ") AS i CREATE (:HeadwaterCheck)");
        String current = graph.current();
        int shown = graph.changes(from, List.of()).size();
        int after = graph.changes(current, List.of()).size();
        if (shown != MANY || after != 0) {
            return Finding.broken(
                    "Of " + MANY + " changes " + shown + " were shown, and " + after + " after db.cdc.current.");
        }
        ProfiledPlan plan = graph.run(
                        "PROFILE CALL db.cdc.query($from) YIELD id RETURN id LIMIT 1", Map.of("from", from))
                .summary()
                .profile();
        return Finding.holdsIf(
                operators(plan).allMatch(operator -> operator.records() < MANY),
                "The procedure yielded all " + MANY + " rows for the first.");
    }

    /** A race, so it can show only that the assumption is broken. Each node that the log shows must then be in the store. */
    Finding bookmarkCoversLog() {
        String from = graph.current();
        Neo4jConnection reader = graph.reader(graph.name());
        CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < RACING_WRITES; i++) {
                graph.rows("CREATE (:HeadwaterCheck)");
            }
        });
        long missing = 0;
        try {
            while (!writes.isDone()) {
                List<String> ids = reader.all(
                        "CALL db.cdc.query($from) YIELD event RETURN event.elementId",
                        Map.of("from", from),
                        row -> row.get(0).asString());
                missing += ids.size()
                        - reader.all(
                                        "UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id RETURN id",
                                        Map.of("ids", ids),
                                        row -> row)
                                .size();
            }
        } finally {
            writes.join();
        }
        return Finding.holdsIf(
                missing == 0, "Behind the bookmark, a node of the log was missing " + missing + " times.");
    }

    Finding endsAndOrder() {
        graph.rows("CREATE (:HeadwaterCheck:HeadwaterCheckEnd)-[:HEADWATER_CHECK]->(:HeadwaterCheck)");
        List<Value> events =
                graph.changesOf("""
                        MATCH (kept:HeadwaterCheckEnd)-->(gone) DETACH DELETE gone
                        SET kept:HeadwaterCheckLater CREATE (kept)-[:HEADWATER_CHECK]->(:HeadwaterCheck)
                        """).stream().map(change -> change.get("event")).toList();
        List<String> order = events.stream()
                .map(event -> event.get("operation").asString()
                        + event.get("eventType").asString())
                .toList();
        if (!String.join(" ", order).matches("(cn cr|cr cn) un dr dn")) {
            return Finding.broken("The order was " + order + ".");
        }
        List<Object> labels = labels(events.get(order.indexOf("cr")).get("start"));
        return Finding.holdsIf(
                labels.contains("HeadwaterCheckEnd") && !labels.contains("HeadwaterCheckLater"),
                "The start had the labels " + labels + ".");
    }

    Finding selectorMatchesEitherSide() {
        graph.rows("CREATE (:HeadwaterCheck:HeadwaterCheckMoved)");
        String from = graph.current();
        graph.rows("MATCH (n:HeadwaterCheckMoved) SET n:HeadwaterCheckSelected");
        graph.rows("MATCH (n:HeadwaterCheckMoved) REMOVE n:HeadwaterCheckSelected");
        int matched = graph.changes(from, labelled("HeadwaterCheckSelected")).size();
        return Finding.holdsIf(matched == 2, "Of a gain and a loss of the label, " + matched + " matched.");
    }

    Finding diffListsEarlierLabels() {
        // Only Enterprise has key constraints. Whatever plays its feed on Community has to go by uniqueness.
        graph.rows("CREATE CONSTRAINT HeadwaterCheckKey IF NOT EXISTS FOR (n:HeadwaterCheckKeyed) REQUIRE n.id IS "
                + (graph.isCommunity() ? "UNIQUE" : "NODE KEY"));
        graph.rows("CREATE (:HeadwaterCheck:HeadwaterCheckKeyed {id: 7})");
        Value change = graph.inDiffMode(() -> graph.changesOf(
                        "MATCH (n:HeadwaterCheckKeyed) REMOVE n:HeadwaterCheckKeyed SET n:HeadwaterCheckLater"))
                .get(0);
        if (!change.get("metadata").get("captureMode").asString().equals("DIFF")) {
            return Finding.untried("The lent database is not in DIFF mode. Switch it, and run the check again.");
        }
        List<Object> labels = labels(change.get("event"));
        Value keys = change.get("event").get("keys");
        return Finding.holdsIf(
                labels.contains("HeadwaterCheckKeyed")
                        && !labels.contains("HeadwaterCheckLater")
                        && keys.asMap().equals(Map.of("HeadwaterCheckKeyed", List.of(Map.of("id", 7L)))),
                "It had the labels " + labels + " and the keys " + keys + ".");
    }

    static Stream<ProfiledPlan> operators(ProfiledPlan plan) {
        return Stream.concat(Stream.of(plan), plan.children().stream().flatMap(FeedTrials::operators));
    }

    private static List<Map<String, Object>> labelled(String label) {
        return List.of(Map.of("select", "n", "labels", List.of(label)));
    }

    private static List<Object> labels(Value node) {
        return node.get("labels").asList();
    }

    private static List<Long> seqs(List<Value> changes) {
        return changes.stream().map(change -> change.get("seq").asLong()).toList();
    }
}
