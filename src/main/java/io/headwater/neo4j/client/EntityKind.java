package io.headwater.neo4j.client;

import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Entity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.neo4j.driver.Record;
import org.neo4j.driver.Value;

/**
 * Nodes or relationships, and the Cypher that reads them as {@code e}. Patterns reach the server as the parameter {@code
 * $patterns}, and the properties wanted of ends as {@code $ends}.
 */
public enum EntityKind {
    NODES("(e)", "any(p IN $patterns WHERE " + fits("e", "p") + ")", List.of("labels(e)")),
    RELATIONSHIPS(
            "(a)-[e]->(b)",
            "any(p IN $patterns WHERE type(e) = coalesce(p.type, type(e)) AND %s AND %s AND %s)"
                    .formatted(has("e", "p"), fits("a", "p.start"), fits("b", "p.end")),
            List.of(
                    "type(e)",
                    "elementId(a)",
                    "labels(a)",
                    "[k IN $ends | a[k]]",
                    "elementId(b)",
                    "labels(b)",
                    "[k IN $ends | b[k]]"));

    private static final int BYTES_PER_ROW = 300;

    /** The path to match. */
    public final String path;
    /** The condition that one of the patterns matches. */
    public final String selected;
    /**
     * The clauses that return {@code e} for {@link #decode}. An entity that is deleted while it is read comes out
     * empty, so they seek it once more afterwards. They keep {@code i} for an ORDER BY, which must come last: a MATCH may lose an order.
     */
    public final String returning;

    /** An entity as it was read. Its {@code number} is what {@code id()} gives, by which the store can seek. */
    public record FoundEntity(long number, Entity entity, int bytes) {}

    EntityKind(String path, String selected, List<String> ownColumns) {
        this.path = path;
        this.selected = selected;
        List<String> columns = new ArrayList<>(List.of("id(e)", "elementId(e)", "properties(e)"));
        columns.addAll(ownColumns);
        this.returning = " WITH i, %s MATCH %s WHERE id(e) = c0 RETURN %s"
                .formatted(
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> columns.get(i) + " AS c" + i)
                                .collect(Collectors.joining(", ")),
                        path,
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> "c" + i)
                                .collect(Collectors.joining(", ")));
    }

    public static EntityKind of(Pattern pattern) {
        return pattern instanceof Pattern.Node ? NODES : RELATIONSHIPS;
    }

    static EntityKind of(Entity entity) {
        return entity.relationship() == null ? NODES : RELATIONSHIPS;
    }

    /** A clause that finds one pattern's entities by their labels or type, which only the query's text can name. */
    public static String scan(Pattern pattern) {
        String path = (pattern instanceof Pattern.Hop ? "(a)-[e%s]->(b)" : "(e%s)").formatted(names(pattern.labels()));
        return "MATCH " + path + " WHERE " + of(pattern).selected;
    }

    /** The types of these hops, as in {@code :A|B}; or nothing, if one of them leaves its type to the condition. */
    public static String types(List<Pattern> hops) {
        List<String> types = hops.stream()
                .map(pattern -> pattern instanceof Pattern.Hop ? names(pattern.labels()) : "")
                .distinct()
                .toList();
        return types.isEmpty() || types.contains("")
                ? ""
                : types.stream().map(type -> type.substring(1)).collect(Collectors.joining("|", ":", ""));
    }

    /** An element of {@code $patterns}. */
    public static Map<String, Object> parameter(Pattern pattern) {
        Map<String, Object> fields =
                new HashMap<>(Map.of("filter", pattern.braces().filter()));
        if (pattern instanceof Pattern.Hop hop) {
            fields.putAll(Map.of("start", parameter(hop.start()), "end", parameter(hop.end())));
            if (hop.type() != null) {
                fields.put("type", hop.type());
            }
        } else {
            fields.put("labels", List.copyOf(pattern.labels()));
        }
        return fields;
    }

    public FoundEntity decode(Record row, List<String> ends) {
        String id = row.get(1).asString();
        Value properties = row.get(2);
        Entity entity = this == NODES
                ? new Entity(id, Entity.sorted(row.get(3)), null, properties, false)
                : new Entity(
                        id,
                        List.of(),
                        new Entity.Relationship(row.get(3).asString(), end(row, 4, ends), end(row, 7, ends)),
                        properties,
                        false);
        return new FoundEntity(row.get(0).asLong(), entity, BYTES_PER_ROW + entity.bytes());
    }

    private static Entity.Endpoint end(Record row, int column, List<String> names) {
        Map<String, Value> known = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            known.put(names.get(i), row.get(column + 2).get(i));
        }
        return new Entity.Endpoint(row.get(column).asString(), Entity.sorted(row.get(column + 1)), known);
    }

    /** Cypher decodes escapes even between backticks, so a name with a backslash is left to the condition. */
    private static String names(Set<String> names) {
        return names.stream()
                .filter(name -> !name.contains("\\"))
                .map(name -> ":`" + name.replace("`", "``") + "`")
                .collect(Collectors.joining());
    }

    private static String fits(String node, String pattern) {
        return "all(l IN %s.labels WHERE l IN labels(%s)) AND %s".formatted(pattern, node, has(node, pattern));
    }

    /** A value that differs from itself holds NaN, which only {@link io.headwater.neo4j.config.Selection} can compare. */
    private static String has(String entity, String pattern) {
        return "all(k IN keys(%2$s.filter) WHERE %1$s[k] = %2$s.filter[k] OR %2$s.filter[k] <> %2$s.filter[k])"
                .formatted(entity, pattern);
    }
}
