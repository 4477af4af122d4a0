package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.snapshot.IdMap;
import io.headwater.neo4j.stream.DigestSet;
import io.headwater.neo4j.value.Entity;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Values;

/** What is held beside the budget is bounded, and what is held within it is counted. */
class MemoryBoundsTest {
    private static final String LONG = "x".repeat(10_000);

    @Test
    void everyPartOfAnEntityCounts() {
        Entity.Endpoint bare = new Entity.Endpoint("n", List.of(), Map.of());
        assertThat(List.of(
                        entity(List.of(), null, Map.of(LONG, 1)),
                        entity(List.of(LONG), null, Map.of()),
                        entity(List.of(), new Entity.Relationship(LONG, bare, bare), Map.of()),
                        entity(
                                List.of(),
                                new Entity.Relationship("T", new Entity.Endpoint("n", List.of(LONG), Map.of()), bare),
                                Map.of()),
                        entity(
                                List.of(),
                                new Entity.Relationship(
                                        "T",
                                        bare,
                                        new Entity.Endpoint("n", List.of(), Map.of("id", Values.value(LONG)))),
                                Map.of())))
                .allSatisfy(entity -> assertThat(entity.bytes()).isGreaterThan(LONG.length()));
    }

    @Test
    void aSetThatOutgrowsTheHeapKeepsExactlyItsMembers() {
        DigestSet set = new DigestSet();
        IntStream.range(0, 120_000).forEach(i -> set.add("key " + 2 * i));
        assertThat(IntStream.range(0, 240_000).filter(i -> set.contains("key " + i) != (i % 2 == 0)))
                .isEmpty();
        set.clear();
        assertThat(set.contains("key 0")).isFalse();
    }

    @Test
    void anIdMapOfAnySizeHasFewSpansAndMissesNoId() {
        IdMap map = new IdMap();
        IntStream.range(0, 100_000).forEach(i -> map.add(new IdMap.Span(i * 4096L, i * 4096L, 1)));
        assertThat(map.rows()).isEqualTo(100_000);
        assertThat(map.starts(100_000)).hasSizeLessThanOrEqualTo(8192);
        assertThat(IntStream.range(0, 100_000)
                        .filter(i -> map.next(i * 4096L, i * 4096L, 1).isEmpty()))
                .isEmpty();
    }

    private static Entity entity(List<String> labels, Entity.Relationship link, Map<String, Object> properties) {
        return new Entity("e", labels, link, Values.value(properties), false);
    }
}
