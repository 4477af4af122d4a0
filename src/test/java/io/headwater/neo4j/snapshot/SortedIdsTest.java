package io.headwater.neo4j.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.snapshot.SortedIds.IdPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedIdsTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537, 200_000})
    void idsComeByNodeAndThenByRelationshipHoweverManyRunsTheyFill(int count) {
        List<IdPair> inOrder = LongStream.range(0, count)
                .mapToObj(i -> new IdPair(i / 90_000, (1L << 60) + ((i % 90_000) << 40)))
                .toList();
        List<IdPair> shuffled = new ArrayList<>(inOrder);
        Collections.shuffle(shuffled, new Random(count));
        SortedIds ids = new SortedIds();
        shuffled.forEach(pair -> ids.add(pair.node(), pair.relationship()));

        for (IdPair expected : inOrder) {
            assertThat(ids.removeFirst()).isEqualTo(expected);
        }
        assertThat(ids.isEmpty()).isTrue();
    }
}
