package io.headwater.engine.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.engine.config.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** On a clock of the test's own. */
class BudgetTest {
    private long now;
    private String asking;
    private final Agenda agenda = new Agenda(() -> now);
    private final Map<String, Agenda.Alarm> splits = new HashMap<>();
    private final List<Budget.Slot> taken = new ArrayList<>();

    private Budget budget(String setting, int value) {
        Map<String, String> config =
                Map.of("topic.prefix", "p", ModelType.TABLES, "a", setting, Integer.toString(value));
        return new Budget(new Settings(new ModelType(null, null, false, null), config), agenda);
    }

    /** What the split gets when it asks now. Those that were refused earlier have stopped asking. */
    private List<Budget.Slot> takeAll(Budget budget, String name) {
        asking = name;
        taken.clear();
        splits.computeIfAbsent(
                        name,
                        absent -> agenda.alarm(() -> {
                            while (name.equals(asking) && budget.allowsChunk(splits.get(name))) {
                                taken.add(budget.take(splits.get(name), budget.chunkRows()));
                            }
                        }))
                .ring();
        agenda.runDue();
        return List.copyOf(taken);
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
