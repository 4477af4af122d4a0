package io.headwater.neo4j.config.pattern;

import io.headwater.neo4j.value.Projection;
import io.headwater.neo4j.value.Projection.Names;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node, or a single hop between two nodes. */
public sealed interface Pattern {
    /** What stands in the braces of the node or the relationship that is selected. */
    Braces braces();

    /** A node's labels, or a relationship's type if the pattern names one. */
    Set<String> labels();

    /** The properties that the rows of this pattern show. */
    default Projection projection() {
        Names own = new Names(braces().include().isEmpty(), braces().include(), braces().exclude());
        return this instanceof Hop hop
                ? new Projection(own, ofEnd(hop.start()), ofEnd(hop.end()))
                : new Projection(own, Names.NONE, Names.NONE);
    }

    private static Names ofEnd(Node end) {
        return new Names(false, end.braces().include(), end.braces().exclude());
    }

    /** Nodes that have all of these labels. */
    record Node(Set<String> labels, Braces braces) implements Pattern {}

    /** Relationships from {@code start} to {@code end} or, unless {@code directed}, the other way too. */
    record Hop(Node start, @Nullable String type, Braces braces, Node end, boolean directed) implements Pattern {
        @Override
        public Set<String> labels() {
            return type == null ? Set.of() : Set.of(type);
        }

        /** The directed hops that together select the same. */
        public List<Hop> directions() {
            Hop forward = new Hop(start, type, braces, end, true);
            return directed || start.equals(end)
                    ? List.of(forward)
                    : List.of(forward, new Hop(end, type, braces, start, true));
        }
    }

    /**
     * The items between braces.
     *
     * @param filter the values that properties must have: Boolean, Long, Double, String, and lists and maps of them
     * @param include the only properties to send; empty for all of them or, on the end of a hop, for none
     * @param exclude properties never to send
     */
    record Braces(Map<String, Object> filter, Set<String> include, Set<String> exclude) {
        public static final Braces NONE = new Braces(Map.of(), Set.of(), Set.of());
    }
}
