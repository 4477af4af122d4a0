package io.headwater.neo4j;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.spi.optional.OwnFieldRules;
import io.headwater.spi.optional.OwnFieldRules.Sighting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.neo4j.driver.Record;

/** A property that a table's patterns include or exclude, such as {@code -salary}, and the places where they do. */
record PatternRule(String label, List<Mention> mentions, Supplier<List<Neo4jConnection>> databases)
        implements OwnFieldRules.OwnRule {

    /** @param variable the entity or its end, as {@link EntityKind#scan} names them */
    record Mention(Pattern pattern, String variable, String sign, String property) {}

    static Stream<OwnFieldRules.OwnRule> of(Selection selection, Supplier<List<Neo4jConnection>> databases) {
        Map<String, List<Mention>> byLabel = new LinkedHashMap<>();
        selection.patterns().stream()
                .flatMap(PatternRule::mentionsIn)
                .forEach(mention -> byLabel.computeIfAbsent(
                                mention.sign + mention.property + " in " + Neo4jConfig.PREFIX + selection.name(),
                                first -> new ArrayList<>())
                        .add(mention));
        return byLabel.entrySet().stream().map(rule -> new PatternRule(rule.getKey(), rule.getValue(), databases));
    }

    private static Stream<Mention> mentionsIn(Pattern pattern) {
        Stream<Mention> own = mentionsIn(pattern, "e", pattern.braces());
        return pattern instanceof Pattern.Hop hop
                ? Stream.of(
                                own,
                                mentionsIn(hop, "a", hop.start().braces()),
                                mentionsIn(hop, "b", hop.end().braces()))
                        .flatMap(some -> some)
                : own;
    }

    /** A field that every row has, such as {@code _labels}, may be included, but is no property. */
    private static Stream<Mention> mentionsIn(Pattern pattern, String variable, Pattern.Braces braces) {
        return Stream.concat(
                braces.exclude().stream().map(name -> new Mention(pattern, variable, "-", name)),
                braces.include().stream()
                        .filter(name -> Neo4jRow.propertyOf(name).isPresent())
                        .map(name -> new Mention(pattern, variable, "+", name)));
    }

    @Override
    public Sighting lookFor(int rows) {
        boolean hasRows = false;
        for (Neo4jConnection database : databases.get()) {
            for (Mention mention : mentions) {
                Record counts = database.all(
                                EntityKind.scan(mention.pattern) + " WITH * LIMIT $rows RETURN count(*), count("
                                        + mention.variable + "[$property])",
                                Map.of(
                                        "patterns",
                                        List.of(EntityKind.parameter(mention.pattern)),
                                        "rows",
                                        rows,
                                        "property",
                                        mention.property),
                                row -> row)
                        .get(0);
                if (counts.get(1).asLong() > 0) {
                    return Sighting.FOUND;
                }
                hasRows |= counts.get(0).asLong() > 0;
            }
        }
        return hasRows ? Sighting.NOT_FOUND : Sighting.NO_ROWS;
    }
}
