package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Behind a transform that removes the row header, rows that were just sent look like stale ones of version 0.2.1. */
class RemovedHeaderTest {
    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;

    @BeforeEach
    void fill() {
        worker.config.put("transforms", "own");
        shop.fill("a", 8);
    }

    @Test
    void aSweepDeletesNothingHoweverOftenItIsRestarted() {
        assertStopsUntilTheHeaderPasses();
    }

    @Test
    void aDropDeletesNoRowOfTheRestoredTable() {
        worker.run();
        shop.drop("a");
        shop.fill("a", 3);
        assertStopsUntilTheHeaderPasses();
    }

    private void assertStopsUntilTheHeaderPasses() {
        worker.kafka.dropsHeaders = true;
        for (int run = 0; run < 2; run++) {
            Throwable stop = catchThrowable(worker::run);
            assertThat(worker.operations()).doesNotContain("t.db.a d");
            assertThat(stop)
                    .hasMessageContainingAll(
                            "removes the header headwater.row", "snapshot.again", "on.stale.rows=keep");
        }
        worker.kafka.dropsHeaders = false;
        long stoppedAt = System.currentTimeMillis();
        while (System.currentTimeMillis() == stoppedAt) {
            Thread.onSpinWait();
        }
        worker.run("snapshot.again=a:1");
        assertThat(worker.replay("t.db.a"))
                .containsExactlyInAnyOrderElementsOf(shop.rows(Shop.table("a")).values());
    }
}
