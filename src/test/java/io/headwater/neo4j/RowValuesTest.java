package io.headwater.neo4j;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.neo4j.config.pattern.PatternParser;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.record.Clashing;
import io.headwater.record.Lossless;
import io.headwater.record.Recovery;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Values;

class RowValuesTest {
    private static final String ZONED = "2026-03-29T02:30:00.000000001+01:00[Europe/London]";

    /** Each property value, and then its JSON. */
    private static final List<Object> VALUES = List.of(
            true,
            "true",
            -7L,
            "-7",
            Long.MAX_VALUE,
            "9223372036854775807",
            0.1,
            "0.1",
            -0.0,
            "-0.0",
            Double.NaN,
            "{'$numberDouble':'NaN'}",
            "水",
            "'水'",
            "2026-01-31",
            "'2026-01-31'",
            new byte[] {0, -1},
            "'AP8='",
            LocalDate.of(999_999_999, 1, 31),
            "'+999999999-01-31'",
            LocalTime.of(1, 2, 3, 4),
            "'01:02:03.000000004'",
            OffsetTime.parse("01:02:03-07:30"),
            "'01:02:03-07:30'",
            LocalDateTime.of(2026, 1, 31, 0, 0),
            "'2026-01-31T00:00:00'",
            ZonedDateTime.parse(ZONED),
            "'" + ZONED + "'",
            Values.isoDuration(14, 3, 5, 7),
            "'P14M3DT5.000000007S'",
            Values.point(4326, 12.5, 55.0),
            "{'srid':4326,'x':12.5,'y':55.0}",
            Values.vector(new float[] {0.5f}),
            "{'float32':[0.5]}");

    @Test
    void clashingNodesAndRelationshipsAreRecoveredUnderSchemasThatOnlyGrow() {
        Lossless lossless = new Lossless(
                new Neo4jType(), Map.of("neo4j.uri", "bolt://localhost"), new Recovery((kind, value) -> value));
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<Lossless.Case> cases =
                    Stream.generate(() -> entity(random)).limit(20).toList();
            lossless.check(cases, Map.of(), random).assertEachReadsAllOthers();
        }
    }

    private static Lossless.Case entity(Random random) {
        boolean node = random.nextBoolean();
        ObjectNode json = (ObjectNode) json(
                node
                        ? "{'_id':'e','_labels':['A']}"
                        : "{'_id':'e','_type':'T','_start':{'_id':'s'},'_end':{'_id':'s'}}");
        Map<String, Object> properties = new HashMap<>();
        for (int i = random.nextInt(6); i > 0; i--) {
            String name = Clashing.KEYS.get(random.nextInt(random.nextBoolean() ? 3 : Clashing.KEYS.size()));
            int kind = 2 * random.nextInt(VALUES.size() / 2);
            int items = random.nextInt(3);
            boolean list = random.nextBoolean();
            JsonNode one = json((String) VALUES.get(kind + 1));
            properties.put(name, list ? Collections.nCopies(items, VALUES.get(kind)) : VALUES.get(kind));
            json.set(name, list ? json.arrayNode().addAll(Collections.nCopies(items, one)) : one);
        }
        Entity.Endpoint end = new Entity.Endpoint("s", List.of(), Map.of());
        Entity entity = new Entity(
                "e",
                List.of("A"),
                node ? null : new Entity.Relationship("T", end, end),
                Values.value(properties),
                false);
        return new Lossless.Case(
                new Neo4jRow(
                        entity,
                        PatternParser.parse(node ? "()" : "()-->()").get(0).projection()),
                json);
    }

    private static JsonNode json(String text) {
        return Recovery.parse(text.replace('\'', '"'));
    }
}
