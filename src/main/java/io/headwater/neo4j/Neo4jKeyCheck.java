package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.neo4j.value.Projection;
import io.headwater.record.config.RecordConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that every change to a table will report the properties that its patterns and {@code key.fields} need. */
record Neo4jKeyCheck(Selection selection, List<List<String>> keyPaths) {
    /** A key field that a pattern leaves out would be missing from every key. */
    Stream<ConfigProblem> hidden() {
        return keyPaths.stream()
                .filter(path -> selection.patterns().stream().anyMatch(pattern -> hides(pattern, path)))
                .map(path -> new ConfigProblem(
                        RecordConfig.KEY_FIELDS,
                        "A pattern of %s leaves out %s. Include it there, as in (:Person{+id}), or key by another field."
                                .formatted(Neo4jConfig.PREFIX + selection.name(), String.join(".", path))));
    }

    /**
     * A change reports only the keys of a relationship's ends, and a DIFF update only the keys of its entity.
     *
     * @param constraints null if the user may not see them
     */
    Stream<ConfigProblem> unreported(@Nullable Constraints constraints, boolean diff) {
        Stream<Map.Entry<Pattern, String>> ofEnds = selection.ends().stream()
                .flatMap(end -> Selection.needed(end).map(property -> Map.<Pattern, String>entry(end, property)));
        Stream<Map.Entry<Pattern, String>> own = selection.patterns().stream()
                .flatMap(
                        pattern -> Selection.deciding(pattern, keyPaths).map(property -> Map.entry(pattern, property)));
        return Stream.concat(ofEnds, diff ? own : Stream.empty())
                .filter(needed -> constraints == null || !constraints.isKey(needed.getKey(), needed.getValue()))
                .map(Map.Entry::getValue)
                .distinct()
                .map(property -> constraints == null
                        ? new ConfigProblem(
                                Neo4jConnectionConfig.USERNAME,
                                "The table " + selection.name() + " needs `" + property + "` to be a key, and the "
                                        + "user may not see whether it is. Run: GRANT SHOW CONSTRAINT ON DATABASE <database> TO <role>.")
                        : new ConfigProblem(
                                Neo4jConfig.PREFIX + selection.name(),
                                "This table relies on `" + property
                                        + "`, which is not a key of the pattern's labels or type. For a relationship's "
                                        + "ends, and in DIFF mode for any entity, a change reports only the keys. Give it a key constraint "
                                        + "(IS UNIQUE counts only beside IS NOT NULL), or do without it."));
    }

    private static boolean hides(Pattern pattern, List<String> path) {
        Projection projection = pattern.projection();
        String field = path.get(0);
        if (!field.equals(Neo4jRow.START) && !field.equals(Neo4jRow.END)) {
            return Neo4jRow.propertyOf(field)
                    .filter(name -> !projection.own().shows(name))
                    .isPresent();
        }
        Projection.Names end = field.equals(Neo4jRow.START) ? projection.start() : projection.end();
        return pattern instanceof Pattern.Hop
                && path.size() > 1
                && !path.get(1).equals(Neo4jRow.ID)
                && !end.shows(Neo4jRow.propertyOf(path.get(1)).orElse(path.get(1)));
    }
}
