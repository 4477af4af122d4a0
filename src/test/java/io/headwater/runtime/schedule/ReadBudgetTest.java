package io.headwater.runtime.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.runtime.ModelType;
import io.headwater.spi.PageSize;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** On a clock of the test's own. */
class ReadBudgetTest {
    private long now;
    private String asking;
    private final WakeupClock clock = new WakeupClock(() -> now);
    private final Map<String, WakeupClock.Wakeup> splits = new HashMap<>();
    private final List<ReadBudget.Permit> taken = new ArrayList<>();

    private ReadBudget budget(String setting, int value) {
        Map<String, String> config =
                Map.of("topic.prefix", "p", ModelType.TABLES, "a", setting, Integer.toString(value));
        return new ReadBudget(ConnectorConfigs.parse(new ModelType(null, null, false, null), config), clock);
    }

    /** What the split gets when it asks now. Those that were refused earlier have stopped asking. */
    private List<ReadBudget.Permit> takeAll(ReadBudget budget, String name) {
        PageSize size = budget.newChunkSize();
        size.note(1, 1);
        asking = name;
        taken.clear();
        splits.computeIfAbsent(
                        name,
                        absent -> clock.wakeup(() -> {
                            while (name.equals(asking) && budget.allowsChunk(splits.get(name))) {
                                taken.add(budget.take(splits.get(name), size.fitting(Integer.MAX_VALUE)));
                            }
                        }))
                .wake();
        clock.runDue();
        return List.copyOf(taken);
    }

    @Test
    void splitsShareTheThreads() {
        ReadBudget budget = budget("snapshot.threads", 3);
        List<ReadBudget.Permit> permits = takeAll(budget, "one");
        assertThat(permits).hasSize(3);
        assertThat(takeAll(budget, "other")).isEmpty();

        budget.release(permits.get(0), 0);
        assertThat(takeAll(budget, "other")).hasSize(1);
    }

    @Test
    void stalledChunksHoldUpOnlyTheirOwnSplit() {
        ReadBudget budget = budget("snapshot.threads", 3);
        takeAll(budget, "silent");
        now += 10_000;

        assertThat(takeAll(budget, "silent")).isEmpty();
        assertThat(takeAll(budget, "healthy")).hasSize(3);
    }

    @Test
    void anOutageOfManySplitsDoesNotPileUpChunks() {
        ReadBudget budget = budget("snapshot.threads", 3);
        int taken = 0;
        for (int split = 0; split < 100; split++, now += 10_000) {
            taken += takeAll(budget, "split" + split).size();
        }
        assertThat(taken).isEqualTo(12);
    }

    @Test
    void theRateHoldsAlsoWhereChunksComeBackShort() {
        ReadBudget budget = budget("snapshot.max.rows.per.second", 100);
        int rows = 0;
        for (; now < 60_000; now += 10) {
            for (ReadBudget.Permit permit : takeAll(budget, "one")) {
                budget.release(permit, 30);
                rows += 30;
            }
        }
        assertThat(rows).isEqualTo(60 * 100);
    }
}
