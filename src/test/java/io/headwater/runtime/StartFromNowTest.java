package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.LocalTask;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code start.from=now} on an at-least-once worker that is slow to store offsets. */
class StartFromNowTest {
    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;

    @BeforeEach
    void fill() {
        shop.fill("a", 3);
        worker.config.put("start.from", "now");
        worker.stepsPerCommit = 500;
    }

    @Test
    void rowsDoNotWaitAndACrashDoesNotMoveTheStart() {
        runToTheFirstRow();
        assertThat(worker.offsets.all()).isEmpty();

        shop.put("a", 11, "while it is down");
        worker.run();

        assertThat(worker.replay("t.db.a")).extracting(row -> row.get("id")).containsExactly(10L, 11L);
    }

    @Test
    void norDoesTheSnapshotOfALogWhichNoSweepFollows() {
        worker.runUntil(LocalTask::isRow, "start.from=snapshot", "key.fields=code");
        assertThat(worker.offsets.all()).isEmpty();

        shop.remove("a", 0);
        worker.run();

        assertThat(worker.operations()).containsOnlyOnce("t.db.a d");
    }

    @Test
    void rowsWaitWhereTheStartCannotBeReadBack() {
        worker.kafka.dropsHeaders = true;
        runToTheFirstRow();

        assertThat(worker.offset()).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResetStartsAnewOnceTheStartWasStored(boolean byTheFirstTask) {
        runToTheFirstRow();
        if (byTheFirstTask) {
            worker.sent.forEach(worker.offsets::store);
        }
        worker.runUntil(record -> !worker.notices("start-position").isEmpty());
        shop.put("a", 11, "before the reset");
        worker.offsets.all().clear();
        worker.run();

        assertThat(worker.operations()).isEmpty();
    }

    private void runToTheFirstRow() {
        worker.runUntil(record -> {
            if (!worker.notices("start").isEmpty() && shop.position() == 3) {
                shop.put("a", 10, "after the start");
            }
            return LocalTask.isRow(record);
        });
        assertThat(worker.operations()).containsExactly("t.db.a c");
    }
}
