package io.headwater.neo4j.stream;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.OpenResult;
import io.headwater.neo4j.client.ReadFence;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Neo4jEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.AccessMode;

/**
 * A page of changes as the steps that the feed takes. Neo4j reports nothing of a node's relationships when the node
 * changes, so where a table depends on that, each of them is a step of its own, ahead of the node's.
 */
final class FeedSteps implements AutoCloseable {
    private static final int PAGE = 1000;

    /** A change; or, with a {@code relationship}, what that change of a node means for one of its relationships. */
    record Step(Neo4jEvent event, @Nullable Attached relationship) {}

    /** A relationship of the {@code node}th of the changed nodes. Its {@code number} is what {@code id()} gives. */
    record Attached(int node, long number, String id) {}

    private final List<Neo4jEvent> events;
    /** The indexes of the events whose nodes are expanded. */
    private final List<Integer> expanded = new ArrayList<>();

    private @Nullable OpenResult<Attached> relationships;
    private int next;

    FeedSteps(List<Neo4jEvent> events, EndChanges ends, ReadFence fence) {
        this.events = events;
        List<String> nodes = new ArrayList<>();
        for (int i = 0; i < events.size(); i++) {
            if (ends.matters(events.get(i))) {
                expanded.add(i);
                nodes.add(Objects.requireNonNull(events.get(i).after()).id());
            }
        }
        if (!nodes.isEmpty()) {
            relationships = new OpenResult<>(
                    fence.graph().begin(AccessMode.READ),
                    query(ends.patterns()),
                    Map.of("nodes", nodes),
                    row -> new Attached(
                            row.get(0).asInt(), row.get(1).asLong(), row.get(2).asString()),
                    row -> 0);
        }
    }

    static String query(List<Pattern> patterns) {
        return """
                UNWIND range(0, size($nodes) - 1) AS i MATCH (n) WHERE elementId(n) = $nodes[i]
                MATCH (n)-[e%s]-() WITH DISTINCT i, e RETURN i, id(e) AS number, elementId(e) ORDER BY i, number
                """.formatted(EntityKind.types(patterns));
    }

    boolean hasNext() {
        return next < events.size();
    }

    /** At least one step, and a bounded number however many relationships a node has. */
    List<Step> next() {
        List<Step> steps = new ArrayList<>(events.size() - next);
        OpenResult<Attached> open = relationships;
        if (open != null) {
            for (Attached relationship : open.next(PAGE, Long.MAX_VALUE).rows()) {
                addEventsBefore(expanded.get(relationship.node), steps);
                steps.add(new Step(events.get(next), relationship));
            }
            if (!open.hasEnded()) {
                return steps;
            }
            close();
        }
        addEventsBefore(events.size(), steps);
        return steps;
    }

    private void addEventsBefore(int end, List<Step> steps) {
        while (next < end) {
            steps.add(new Step(events.get(next++), null));
        }
    }

    @Override
    public void close() {
        if (relationships != null) {
            relationships.close();
            relationships = null;
        }
    }
}
