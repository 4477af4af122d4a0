package io.headwater;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.TableMatcher;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.cosmos.config.DeleteMarks;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import io.headwater.model.TopicRepair;
import io.headwater.mongodb.Pipelines;
import io.headwater.neo4j.Neo4jType;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.SelectionShaping;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import io.headwater.spi.optional.TableScope;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a change of each database's own settings asks of a topic. */
class ShapingRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {$match: {'fullDocument.a': 1, 'ns.db': 'x'}}   | [{"$match": {"ns.db": "x"}}, {$match: {$and: [{'fullDocument.a': 1.0}]}}] | NONE
            {$match: {'fullDocument.a': {$gt: 1, $lt: 5}}}  | {$match: {'fullDocument.a': {$lt: 5, $gt: 1}, $comment: 'why'}} | NONE
            {$unset: ['fullDocument.a', 'fullDocument.b']}  | {$project: {fullDocument: {b: 0, a: false}}} | NONE
            {$set: {'fullDocument.a': 1}}                   | {$addFields: {'fullDocument.a': 1}}          | NONE
            []                                              | {$match: {operationType: 'insert'}}          | NONE
            {$match: {operationType: 'insert'}}             | []                                           | SWEEP
            []                                              | {$unset: 'fullDocument.a'}                   | SNAPSHOT
            {$match: {'fullDocument.a': 1}}                 | []                                           | SNAPSHOT
            {$match: {'fullDocument.a': 1}}                 | {$match: {'fullDocument.a': 2}}              | SWEEP
            {$match: {'fullDocument.a': {x: 1, y: 2}}}      | {$match: {'fullDocument.a': {y: 2, x: 1}}}   | SWEEP
            {$match: {'fullDocument.a': 1}}                 | {$set: {'fullDocument.a': 2}}, {$match: {'fullDocument.a': 1}} | SWEEP
            {$set: {'fullDocument.key': 1}}                 | {$set: {'fullDocument.key': 2}}              | CLEAR
            """)
    void aMongoDbPipeline(String before, String after, TopicRepair repair) {
        assertThat(repair(Pipelines.shapingRules(before, "key"), Pipelines.shapingRules(after, "key")))
                .isEqualTo(repair);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (:A:B {x: 1, y: 'z'}), (:C) |          | ( :C),( :`B`:A {y: "z", x: 1.0} ) |              | NONE
            (:A)-[:R]->(:B)             |          | (:B)<-[:R]-(:A)                   |              | NONE
            (:A)                        |          | (:A), (:B)                        |              | SNAPSHOT
            (:A)                        |          | (:A {name})                       |              | SNAPSHOT
            (:A), (:B)                  |          | (:A)                              |              | SWEEP
            (:A {x: 1})                 |          | (:A {x: '1'})                     |              | SWEEP
            (:A)                        |          | (:A)                              | users=ann    | NONE
            (:A)                        | users=ann| (:A)                              |              | SWEEP
            (:A)                        | changed=x| (:A)                              | changed=x,y  | SNAPSHOT
            """)
    void aNeo4jTable(String before, String filterBefore, String after, String filterAfter, TopicRepair repair) {
        assertThat(repair(selection("t", before, filterBefore), selection("t", after, filterAfter)))
                .isEqualTo(repair);
    }

    @Test
    void aNeo4jTablesRulesAreItsAloneWhateverItsName() {
        TableMatcher tables =
                TableMatcher.parse(selection("a*, b", "(:A)", null).get(0).tables());
        assertThat(tables.matches(new Table("neo4j", "a*, b"))).isTrue();
        assertThat(tables.matches(new Table("neo4j", "a"))).isFalse();
    }

    /** Its driver connects only when it is first used. */
    @Test
    void aNeo4jScopeOfVersion021StillCoversTheSamePatterns() {
        HeadwaterConfig settings = neo4j("t", "(:A)", null);
        String released = new Neo4jConfig(settings).all().get(0).fingerprint();
        try (Database database = new Neo4jType().connect(settings, Meters.NONE)) {
            TableScope tables = (TableScope) database;
            assertThat(tables.isScope(released)).isTrue();
            assertThat(tables.covers(released, new Table("neo4j", "t"))).isTrue();
            assertThat(tables.covers(tables.scope(), new Table("neo4j", "t"))).isTrue();
            assertThat(tables.covers("other", new Table("neo4j", "t"))).isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ttl,meta.state=gone | /meta/state == "gone" , ttl | NONE
            ttl                 | ttl,deleted=true            | SWEEP
            ttl,deleted=true    | ttl                         | SNAPSHOT
            """)
    void cosmosDbsDeleteMarks(String before, String after, TopicRepair repair) {
        assertThat(repair(
                        DeleteMarks.parse(before).shapingRules(),
                        DeleteMarks.parse(after).shapingRules()))
                .isEqualTo(repair);
    }

    /** Offsets hold the hashes of these texts, so other texts would snapshot every table at an upgrade. */
    @Test
    void meaningsStayAsTheyWereReleased() {
        assertThat(Stream.of(
                                Pipelines.shapingRules(
                                        "{$unset: 'fullDocument.b'}, {$match: {'fullDocument.a': 1}}", ""),
                                selection("t", "(:A)-[:R {x: 'y', -z}]->()", null),
                                DeleteMarks.parse("a.b=c").shapingRules())
                        .flatMap(List::stream)
                        .map(ShapingRule::meaning))
                .containsExactly(
                        "row $project{\"fullDocument.b\": false}{\"fullDocument.a\": 1}",
                        "$project{\"fullDocument.b\": false}",
                        "match ([1'A]{})[1'R{1'x1'y}]([]{})",
                        "match ([1'A]{})[1'R{1'x1'y}]([]{})([1'A][][])[1'R[][1'z]]([][][])",
                        "[a, b]=c");
    }

    private static HeadwaterConfig neo4j(String table, String patterns, String filter) {
        Map<String, String> config = new HashMap<>(
                Map.of("topic.prefix", "t", "neo4j.uri", "bolt://localhost", Neo4jConfig.PREFIX + table, patterns));
        if (filter != null) {
            config.put(Neo4jConfig.PREFIX + table + "." + filter.split("=", 2)[0], filter.split("=", 2)[1]);
        }
        return ConnectorConfigs.parse(new Neo4jType(), config);
    }

    private static List<ShapingRule> selection(String table, String patterns, String filter) {
        Neo4jConfig selections = new Neo4jConfig(neo4j(table, patterns, filter));
        assertThat(selections.problems()).isEmpty();
        return SelectionShaping.of(selections.all().get(0));
    }

    private static TopicRepair repair(List<ShapingRule> before, List<ShapingRule> after) {
        return Stream.concat(
                        after.stream().filter(rule -> !before.contains(rule)).map(ShapingRule::whenAdded),
                        before.stream().filter(rule -> !after.contains(rule)).map(ShapingRule::whenRemoved))
                .max(Comparator.naturalOrder())
                .orElse(TopicRepair.NONE);
    }
}
