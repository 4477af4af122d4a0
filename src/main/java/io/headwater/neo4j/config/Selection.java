package io.headwater.neo4j.config;

import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.config.pattern.PatternParser;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.KeyConstraints;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.neo4j.value.Projection;
import io.headwater.neo4j.value.RowStates;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Value;

/** One table: the entities that any of its patterns matches. Both the feed and the snapshot use it. */
public final class Selection {
    private final String name;
    private final String text;
    private final ChangeFilter filter;
    private final List<Pattern> patterns = new ArrayList<>();
    private final List<Projection> projections;
    /** The ends of hops that ask for a label, or filter on or show a property. */
    private final List<Pattern.Node> ends;

    private final @Nullable Supplier<KeyConstraints> keys;

    /** @param keys null unless the table is for the official layout */
    Selection(String name, String text, ChangeFilter filter, @Nullable Supplier<KeyConstraints> keys) {
        this.keys = keys;
        this.name = name;
        this.text = text.strip();
        this.filter = filter;
        for (Pattern pattern : PatternParser.parse(text)) {
            patterns.addAll(pattern instanceof Pattern.Hop hop ? hop.directions() : List.of(pattern));
        }
        projections = patterns.stream().map(Pattern::projection).toList();
        ends = patterns.stream()
                .flatMap(
                        pattern -> pattern instanceof Pattern.Hop hop ? Stream.of(hop.start(), hop.end()) : Stream.of())
                .filter(end -> !end.labels().isEmpty()
                        || !end.braces().filter().isEmpty()
                        || !end.braces().include().isEmpty())
                .distinct()
                .toList();
    }

    /** This table for the official layout, whose records show the keys of entities and of their ends. */
    public Selection showing(Supplier<KeyConstraints> constraints) {
        return new Selection(name, text, filter, constraints);
    }

    public boolean showsKeys() {
        return keys != null;
    }

    /** The origin, with what the official layout needs if this table is for that. See {@link RowStates}. */
    public Origin describe(Origin origin, @Nullable Neo4jEvent event, @Nullable Neo4jRow was, @Nullable Neo4jRow is) {
        return keys == null ? origin : new RowStates(event, was, is, keys.get()).in(origin);
    }

    public String name() {
        return name;
    }

    public ChangeFilter filter() {
        return filter;
    }

    /** The patterns, with each undirected hop replaced by directed ones. */
    public List<Pattern> patterns() {
        return patterns;
    }

    public boolean hasRelationships() {
        return patterns.stream().anyMatch(Pattern.Hop.class::isInstance);
    }

    /** A fingerprint, which changes when the table would hold different rows. */
    public String fingerprint() {
        UUID digest = UUID.nameUUIDFromBytes((name + "=" + text).getBytes(StandardCharsets.UTF_8));
        return Long.toUnsignedString(digest.getLeastSignificantBits(), Character.MAX_RADIX);
    }

    /** The properties that the patterns and the layout need to know of the ends of relationships. May block. */
    public List<String> endProperties() {
        return Stream.concat(
                        ends.stream().flatMap(Selection::needed),
                        keys == null ? Stream.empty() : keys.get().nodeProperties().stream())
                .distinct()
                .toList();
    }

    public List<Pattern.Node> ends() {
        return ends;
    }

    /** Whether a change of a node can change the rows of relationships. */
    public boolean dependsOnEnds() {
        return !ends.isEmpty();
    }

    /** Whether a relationship's row can differ between these two states of one of its nodes. */
    public boolean tellsApartAsEnds(Entity before, Entity after) {
        for (Pattern.Node end : ends) {
            boolean fitted = before.labels().containsAll(end.labels());
            if (fitted != after.labels().containsAll(end.labels())) {
                return true;
            }
            if (fitted
                    && ((end.braces().include().contains(Neo4jRow.LABELS)
                                    && !before.labels().equals(after.labels()))
                            || needed(end).anyMatch(name -> before.differsIn(name, after)))) {
                return true;
            }
        }
        return false;
    }

    /** A relationship's row if those of its ends that are {@code unknown} may be in any state; or null. */
    public @Nullable Neo4jRow possibleRow(Entity relationship, Predicate<String> unknown) {
        return row(relationship, true, unknown);
    }

    /** The entity's row, or null if it is not in this table. */
    public @Nullable Neo4jRow row(@Nullable Entity entity) {
        return entity == null ? null : row(entity, false);
    }

    /** If {@code optimistic}, a filter passes on a property that a partial entity doesn't list. */
    public @Nullable Neo4jRow row(Entity entity, boolean optimistic) {
        return row(entity, optimistic, id -> false);
    }

    private @Nullable Neo4jRow row(Entity entity, boolean optimistic, Predicate<String> unknown) {
        Projection projection = null;
        for (int i = 0; i < patterns.size(); i++) {
            if (matches(patterns.get(i), entity, optimistic, unknown)) {
                projection = projection == null ? projections.get(i) : projection.and(projections.get(i));
            }
        }
        return projection == null ? null : new Neo4jRow(entity, projection);
    }

    /** The row of a partial entity under the patterns that it is known to match. */
    public @Nullable Neo4jRow certainRow(Entity entity) {
        Entity told = new Entity(entity.id(), entity.labels(), entity.relationship(), entity.properties(), false);
        Neo4jRow certain = row(told);
        Neo4jRow possible = row(entity, true);
        if (certain == null || possible == null) {
            return null;
        }
        // A pattern that it may match can't add a property, but can hide one.
        Projection shown = certain.projection();
        Projection.Names own = new Projection.Names(
                shown.own().all(),
                shown.own().include(),
                possible.projection().own().exclude());
        return new Neo4jRow(entity, new Projection(own, shown.start(), shown.end()));
    }

    private boolean matches(Pattern pattern, Entity entity, boolean optimistic, Predicate<String> unknown) {
        Entity.Relationship relationship = entity.relationship();
        if (pattern instanceof Pattern.Node node) {
            return relationship == null
                    && entity.labels().containsAll(node.labels())
                    && passes(node, entity, optimistic);
        }
        Pattern.Hop hop = (Pattern.Hop) pattern;
        if (relationship == null || (hop.type() != null && !hop.type().equals(relationship.type()))) {
            return false;
        }
        Entity.Endpoint start = relationship.start();
        Entity.Endpoint end = relationship.end();
        boolean anyStart = unknown.test(start.id());
        boolean anyEnd = unknown.test(end.id());
        return (anyStart || start.labels().containsAll(hop.start().labels()))
                && (anyEnd || end.labels().containsAll(hop.end().labels()))
                && (anyStart || passes(hop.start(), start))
                && (anyEnd || passes(hop.end(), end))
                && passes(hop, entity, optimistic);
    }

    private boolean passes(Pattern pattern, Entity entity, boolean optimistic) {
        String unknown = null;
        for (Map.Entry<String, Object> wanted : pattern.braces().filter().entrySet()) {
            if (entity.partial() && !entity.properties().containsKey(wanted.getKey())) {
                unknown = wanted.getKey();
            } else if (!same(wanted.getValue(), entity.properties().get(wanted.getKey()))) {
                return false;
            }
        }
        if (unknown != null && !optimistic) {
            throw SourceException.fatal(
                    "%s filters on `%s`, which a DIFF update of %s does not report, as it is not a key. "
                                    .formatted(Neo4jConfig.PREFIX + name, unknown, entity.id())
                            + "Filter only on keys of the pattern's label or type, or switch txLogEnrichment to FULL and "
                            + "reset the connector's offsets.");
        }
        return true;
    }

    private boolean passes(Pattern.Node pattern, Entity.Endpoint end) {
        Pattern.Braces braces = pattern.braces();
        if (braces.filter().isEmpty() && braces.include().isEmpty()) {
            return true;
        }
        needed(pattern).filter(key -> !end.known().containsKey(key)).findFirst().ifPresent(key -> {
            throw SourceException.fatal(
                    "%s uses `%s` of a relationship's end, but a change reports only an end's keys, "
                                    .formatted(Neo4jConfig.PREFIX + name, key)
                            + "and that was not a key of " + end.id()
                            + ". Take it out of the pattern, or give the label a key "
                            + "constraint on it and reset the connector's offsets.");
        });
        return end.known().entrySet().stream().allMatch(key -> {
            Object wanted = braces.filter().get(key.getKey());
            return wanted == null || same(wanted, key.getValue());
        });
    }

    /** The properties that decide whether an entity is in the table, and under which of these key fields. */
    public static Stream<String> deciding(Pattern pattern, List<List<String>> keyPaths) {
        return Stream.concat(
                pattern.braces().filter().keySet().stream(),
                keyPaths.stream().flatMap(path -> Neo4jRow.propertyOf(path.get(0)).stream()));
    }

    /** The properties of an end that its pattern filters on or shows. */
    public static Stream<String> needed(Pattern.Node end) {
        return Stream.concat(
                end.braces().filter().keySet().stream(),
                end.braces().include().stream().filter(name -> !name.equals(Neo4jRow.LABELS)));
    }

    /** Cypher's equality, in which 1 is 1.0, except that NaN is NaN. */
    static boolean same(Object literal, Value value) {
        return same(literal, value.asObject());
    }

    private static boolean same(@Nullable Object literal, @Nullable Object value) {
        if (literal instanceof Number one && value instanceof Number other) {
            boolean finite = Double.isFinite(one.doubleValue()) && Double.isFinite(other.doubleValue());
            return finite
                    ? exact(one).compareTo(exact(other)) == 0
                    : one.toString().equals(other.toString());
        } else if (literal instanceof List<?> one && value instanceof List<?> other) {
            return one.size() == other.size()
                    && IntStream.range(0, one.size()).allMatch(i -> same(one.get(i), other.get(i)));
        }
        return literal != null && literal.equals(value);
    }

    private static BigDecimal exact(Number number) {
        return number instanceof Long integer ? BigDecimal.valueOf(integer) : new BigDecimal(number.doubleValue());
    }
}
