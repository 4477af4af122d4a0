package io.headwater.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The soak's zeros mean something only if it can count. */
class TallyTest {
    private final Tally tally = new Tally();

    @Test
    void countsEachKindOfFault() {
        add("r", "a", 0);
        add("u", "a", 2);
        add("u", "a", 2);
        add("u", "a", 1);
        add("u", "b", 3);
        add("r", "b", 0);
        add("r", "a", 2);
        tally.add(message("a", "{\"op\":\"d\",\"before\":{\"_id\":\"a\"}}"));

        assertThat(tally.repeated()).isEqualTo(2);
        assertThat(tally.reordered()).isEqualTo(2);
        Set<Step> ledger =
                Set.of(new Step("a", 1), new Step("b", 4), new Step("a", Step.DELETE), new Step("a", Step.TOMBSTONE));
        assertThat(tally.lost(ledger, List.of("a", "b", "c")))
                .containsExactlyInAnyOrder(new Step("b", 4), new Step("a", Step.TOMBSTONE), new Step("c", 0));
    }

    @Test
    void aRowWrittenDuringTheSnapshotMayAlsoBeInIt() {
        add("u", "a", 1);
        add("r", "a", 1);

        assertThat(tally.examples()).isEmpty();
    }

    private void add(String op, String row, long version) {
        tally.add(message(row, Json.print(Map.of("op", op, "after", Map.of("name", row, "version", version)))));
    }

    private static Message message(String key, String value) {
        return new Message("topic", 0, 0, key, value, Map.of());
    }
}
