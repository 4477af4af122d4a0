package io.headwater.neo4j.check;

import io.headwater.check.Finding;
import io.headwater.neo4j.client.ReadPrivileges;
import io.headwater.neo4j.config.Selection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.neo4j.driver.EagerResult;
import org.neo4j.driver.Record;

/** The trials of ids, constraints and privileges. */
record StoreTrials(ScratchGraph graph) {
    private static final int NODES = 2000;

    /** Ids count as dense if a snapshot seeks at most so many for each node. */
    private static final int SEEKS_PER_NODE = 8;

    /** A cluster routes reads to its members in turn. */
    private static final int READS = 12;

    Finding elementIds() {
        Stream<String> inChanges = graph.changesOf("CREATE (n:HeadwaterCheck)-[:HEADWATER_CHECK]->(n)").stream()
                .map(change -> change.get("event").get("elementId").asString());
        Stream<String> inReads = IntStream.range(0, READS)
                .mapToObj(i -> graph.reader(graph.name()).anyElementId())
                .flatMap(Optional::stream);
        List<String> ids = Stream.concat(inChanges, inReads).distinct().toList();
        Set<String> stores =
                ids.stream().map(id -> id.replaceAll("^\\d:|:\\d+$", "")).collect(Collectors.toSet());
        return Finding.holdsIf(
                ids.size() >= 2
                        && stores.size() == 1
                        && ids.stream().allMatch(id -> id.matches("\\d:[\\w-]{1,64}:\\d+")),
                "They were " + ids + ".");
    }

    Finding constraintTypes() {
        if (graph.isCommunity()) {
            return Finding.untried("Community has only uniqueness constraints.");
        }
        graph.rows(
                "CREATE CONSTRAINT HeadwaterCheckKey IF NOT EXISTS FOR (n:HeadwaterCheckKeyed) REQUIRE n.id IS NODE KEY");
        graph.rows("CREATE CONSTRAINT HeadwaterCheckUnique FOR (n:HeadwaterCheckUnique) REQUIRE n.id IS UNIQUE");
        graph.rows("CREATE CONSTRAINT HeadwaterCheckExists FOR (n:HeadwaterCheckUnique) REQUIRE n.id IS NOT NULL");
        String types = graph
                .rows(
                        "SHOW CONSTRAINTS YIELD name, type WHERE name STARTS WITH 'HeadwaterCheck' RETURN name, type ORDER BY name")
                .stream()
                .map(row -> row.get(1).asString())
                .collect(Collectors.joining(", "));
        return Finding.holdsIf(
                types.matches("\\w*PROPERTY_EXISTENCE, \\w*KEY, \\w*UNIQUENESS"), "They were " + types + ".");
    }

    Finding blockFormatIds() {
        long relationship = graph.rows("UNWIND range(1, " + NODES
                        + ") AS i CREATE (n:HeadwaterCheck)-[e:HEADWATER_CHECK]->(n) RETURN max(id(e))")
                .get(0)
                .get(0)
                .asLong();
        Record ids = graph.rows(
                        "MATCH (n) WITH id(n) AS i WITH i / 4096 AS block, max(i) - min(i) + 1 AS span, count(*) AS nodes"
                                + " RETURN sum(span), sum(nodes)")
                .get(0);
        if (ids.get(0).asLong() > SEEKS_PER_NODE * ids.get(1).asLong()) {
            return Finding.broken(ids.get(1) + " nodes were spread over " + ids.get(0) + " ids.");
        }
        EagerResult sought =
                graph.run("PROFILE MATCH ()-[e]->() WHERE id(e) = $id RETURN e", Map.of("id", relationship));
        if (sought.records().size() != 1
                || FeedTrials.operators(sought.summary().profile())
                        .noneMatch(operator -> operator.operatorType().contains("RelationshipByIdSeek"))) {
            return Finding.broken("A relationship was not found by a seek of its id.");
        }
        String format = graph.storeFormat();
        return format.startsWith("block")
                ? Finding.HOLDS
                : Finding.untried("It holds in this store's format, " + format + ".");
    }

    Finding privileges(List<Selection> selections) {
        return ReadPrivileges.load(graph.reader("system"), graph.name())
                .map(privileges -> selections.stream()
                        .flatMap(selection -> privileges.obstacle(selection, List.of()).stream())
                        .findFirst()
                        .map(obstacle ->
                                Finding.broken("The user reads the scratch database, and yet " + obstacle + "."))
                        .orElse(Finding.HOLDS))
                .orElse(Finding.untried("This server has no access control."));
    }
}
