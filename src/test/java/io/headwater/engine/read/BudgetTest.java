package io.headwater.engine.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.engine.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** On a clock of the test's own. */
class BudgetTest {
    private long now;

    private Budget budget(String setting, int value) {
        Map<String, String> config =
                Map.of("topic.prefix", "p", ModelType.TABLES, "a", setting, Integer.toString(value));
        return new Budget(new Settings(new ModelType(null, null, false, null), config), new Agenda(() -> now));
    }

    private static List<Budget.Slot> takeAll(Budget budget, String split) {
        List<Budget.Slot> slots = new ArrayList<>();
        while (budget.allowsChunk(split)) {
            slots.add(budget.take(split, budget.chunkRows()));
        }
        return slots;
    }

    @Test
    void splitsShareTheThreads() {
        Budget budget = budget("snapshot.threads", 3);
        List<Budget.Slot> slots = takeAll(budget, "one");
        assertThat(slots).hasSize(3);
        assertThat(takeAll(budget, "other")).isEmpty();

        budget.release(slots.get(0), 0);
        assertThat(takeAll(budget, "other")).hasSize(1);
    }

    @Test
    void stalledChunksHoldUpOnlyTheirOwnSplit() {
        Budget budget = budget("snapshot.threads", 3);
        takeAll(budget, "silent");
        now += 10_000;

        assertThat(takeAll(budget, "silent")).isEmpty();
        assertThat(takeAll(budget, "healthy")).hasSize(3);
    }

    @Test
    void anOutageOfManySplitsDoesNotPileUpChunks() {
        Budget budget = budget("snapshot.threads", 3);
        int taken = 0;
        for (int split = 0; split < 100; split++, now += 10_000) {
            taken += takeAll(budget, "split" + split).size();
        }
        assertThat(taken).isEqualTo(12);
    }

    @Test
    void theRateHoldsAlsoWhereChunksComeBackShort() {
        Budget budget = budget("snapshot.max.rows.per.second", 100);
        int rows = 0;
        for (; now < 60_000; now += 10) {
            for (Budget.Slot slot : takeAll(budget, "one")) {
                budget.release(slot, 30);
                rows += 30;
            }
        }
        assertThat(rows).isEqualTo(60 * 100);
    }
}
